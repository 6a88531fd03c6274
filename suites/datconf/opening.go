package datconf

import (
	"context"
	"net/netip"
	"slices"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/measure"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/suites/registries"
)

// OpensNamedAdapter proves the generated file on the machine that it is for.
var OpensNamedAdapter = requirement.Requirement{
	ID:        "datconf.opens-named-adapter",
	Level:     requirement.Must,
	Statement: "Each generated entry opens the adapter that it names: dat_ia_query gives that adapter, and for cma that interface's address.",
	Source:    `dat.conf(5), "OpenFabrics RDMA providers"`,
	Remedy:    "If the entry does not open, dat.open names the cause. If it opens another adapter, report that to the provider's maintainers.",
}

// opening is what became of dat_ia_open on one entry.
type opening struct {
	failure string // a clause; empty if it opened
	crashed bool   // or hung
	address netip.Addr
	adapter string // dat_ia_query's adapter_name
}

func registerOpening(env *spec.Env, site datconf.Site, file registries.File) {
	if !env.Selected(OpensNamedAdapter) {
		return
	}
	var openable []datconf.Entry
	for _, entry := range file.Entries {
		if reason := hindrance(site, site.Place(entry)); reason != "" {
			env.NotApplicable(file.Subject(entry), reason, OpensNamedAdapter)
		} else {
			openable = append(openable, entry)
		}
	}
	openings := spec.Observe(env, "open the generated entries", func(ctx context.Context, log *spec.Log) ([]opening, error) {
		return openAll(ctx, log, env.Node, file, openable)
	}).Prefetch()

	for i, entry := range openable {
		env.Check(OpensNamedAdapter, file.Subject(entry), func(c *spec.Check) {
			judgeOpening(c, site, site.Place(entry), openings.Get(c)[i])
		})
	}
}

func judgeOpening(c *spec.Check, site datconf.Site, named datconf.Placement, opened opening) {
	c.Observe("provider", named.Provider.Kind)
	c.Expect(opened.failure).To(BeEmpty(), "the entry does not open: %s", opened.failure)

	// dapl gives the verbs device as adapter_name, where DAT asks for the entry's name.
	_, namesDevice := site.Adapter(opened.adapter)
	if namesDevice {
		c.Observe("adapter", opened.adapter)
		c.Expect(opened.adapter).To(Equal(named.Adapter), "the entry is for %s, and opens %s", named.Adapter, opened.adapter)
	}
	// The address of scm is that of its sockets, whichever adapter it opens.
	if named.Provider.Params == datconf.NetdevParams {
		c.Observe("address", opened.address)
		c.Expect(addressesOf(named.Netdev)).To(ContainElement(opened.address),
			"the entry is for %s, and opens with the address %s, which %[1]s does not have", named.Netdev.Name, opened.address)
	} else if !namesDevice {
		c.NotApplicablef("the entry opens, and dat_ia_query does not tell which adapter it got")
	}
	c.Passf("opens %s", named.Adapter)
}

func addressesOf(netdev topology.Netdev) []netip.Addr {
	addresses := make([]netip.Addr, len(netdev.Addresses))
	for i, prefix := range netdev.Addresses {
		addresses[i] = prefix.Addr()
	}
	return addresses
}

// hindrance is why the machine, and not the entry or the stack, keeps an entry
// from opening. It is empty if nothing does.
func hindrance(site datconf.Site, placement datconf.Placement) string {
	if !placement.Works() {
		return placement.Reason
	}
	if adapter, _ := site.Adapter(placement.Adapter); adapter.Uverbs.Access != topology.Usable {
		return "this user cannot open the verbs device of " + adapter.Name
	}
	connectionManager := topology.DeviceNode{Path: topology.ConnectionManager, Access: topology.Usable}
	if placement.Provider.Kind == datconf.CMA && !slices.Contains(site.Hardware.Devices, connectionManager) {
		return "this user cannot open " + topology.ConnectionManager
	}
	return ""
}

// openAll opens entries of a file one after another, in a new process.
func openAll(ctx context.Context, log *spec.Log, node machine.Node, file registries.File, entries []datconf.Entry) ([]opening, error) {
	path, err := file.Install(ctx, node)
	if err != nil {
		return nil, err
	}
	prober := dat.NewProber(ctx, dat.Site{Node: node, DatConf: path})
	defer prober.Close()

	openings := make([]opening, len(entries))
	for i, entry := range entries {
		log.Printf("%s", entry)
		if openings[i], err = open(log, prober, measure.Job(entry)); err != nil {
			return nil, err
		}
	}
	return openings, nil
}

func open(log *spec.Log, prober *dat.Prober, job dat.Job) (opening, error) {
	opened, err := dat.Open.Run(prober, job)
	log.Printf("%s", opened.Transcript)
	switch {
	case err != nil:
		return opening{}, err
	case opened.Trouble != nil:
		return opening{failure: "the provider " + opened.Trouble.Detail, crashed: true}, nil
	case opened.Seen.Return != libdat.Success:
		return opening{failure: "dat_ia_open returns " + opened.Seen.Return.String()}, nil
	}
	described, err := dat.Query.Run(prober, job)
	log.Printf("%s", described.Transcript)
	return opening{address: opened.Seen.Address, adapter: described.Seen.Adapter.AdapterName.String()}, err
}
