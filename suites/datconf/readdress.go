package datconf

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"github.com/vishvananda/netlink"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/role"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/registries"
)

const readdressingSource = `the thread "[uDAPL] dat.conf generator" on openib-general, April 2006`

// The two halves of the reason why generate writes netdevs.
var (
	NetdevSurvivesReaddressing = requirement.Requirement{
		ID:        "datconf.readdress.netdev",
		Level:     requirement.Must,
		Statement: "After its interface is re-addressed, a cma entry that names the netdev opens with the new address.",
		Source:    readdressingSource,
		Remedy:    "The provider must look up the netdev's address in each dat_ia_open.",
	}
	AddressGoesStale = requirement.Requirement{
		ID:        "datconf.readdress.address",
		Level:     requirement.Must,
		Statement: "After its interface is re-addressed, a cma entry that names the old address does not open.",
		Source:    readdressingSource,
		Remedy:    "The provider must refuse an address that no adapter has, and not pick another.",
	}
)

// The positions of the two entries in a readdressing.
const (
	byNetdev = iota
	byAddress
)

// readdressing is how the two entries opened before and after the change.
type readdressing struct {
	before, after []opening
	old, new      netip.Addr
}

func registerReaddressing(env *spec.Env, site datconf.Site, generated registries.File) {
	both := []requirement.Requirement{NetdevSurvivesReaddressing, AddressGoesStale}
	if !env.Selected(both...) {
		return
	}
	chosen := slices.IndexFunc(generated.Entries, func(entry datconf.Entry) bool {
		placement := site.Place(entry)
		return entry.Name != datconf.DefaultName && placement.Form == datconf.FormNetdev && hindrance(site, placement) == ""
	})
	whole := verdict.Subject{Name: "dat.conf", File: generated.Name}
	switch {
	case !env.Offers.Isolated:
		env.NotApplicable(whole, "rdmacheck re-addresses only a throw-away machine, such as soft-roce", both...)
		return
	case chosen < 0:
		env.NotApplicable(whole, "no generated cma entry can work", both...)
		return
	}

	entry := generated.Entries[chosen]
	observed := spec.Observe(env, "re-address", func(ctx context.Context, log *spec.Log) (seen readdressing, err error) {
		err = env.Spare(ctx, func(spare *machine.Machine) (err error) {
			seen, err = readdress(ctx, log, spare.Nodes[0], entry, site.Place(entry).Location)
			return err
		})
		return seen, err
	}).Prefetch()

	env.Check(NetdevSurvivesReaddressing, generated.Subject(entry), func(c *spec.Check) {
		seen := observed.Get(c)
		after := seen.openedAtFirst(c, byNetdev)
		c.Expect(after.failure).To(BeEmpty(), "once the address is %s, the entry no longer opens: %s", seen.new, after.failure)
		c.Expect(after.address).To(Equal(seen.new), "once the address is %s, the entry opens with %s", seen.new, after.address)
		c.Passf("opens with %s, and then with %s", seen.old, seen.new)
	})
	env.Check(AddressGoesStale, generated.Subject(entry), func(c *spec.Check) {
		seen := observed.Get(c)
		after := seen.openedAtFirst(c, byAddress)
		c.Expect(after.failure).NotTo(BeEmpty(), "written with %s, the entry still opens when no interface has that address", seen.old)
		c.Expect(after.crashed).To(BeFalse(), "written with %s, which no interface has: %s", seen.old, after.failure)
		c.Passf("written with %s, the entry opens, and after the change %s", seen.old, after.failure)
	})
}

// openedAtFirst returns how an entry opened after the change, which says
// nothing unless it opened before.
func (r readdressing) openedAtFirst(c *spec.Check, entry int) opening {
	if failure := r.before[entry].failure; failure != "" {
		c.NotApplicablef("the entry does not open even before the change: %s", failure)
	}
	return r.after[entry]
}

func readdress(ctx context.Context, log *spec.Log, node machine.Node, entry datconf.Entry, at datconf.Location) (seen readdressing, err error) {
	seen.old, _ = datconf.FirstIPv4(at.Netdev)
	moved := seen.old.As4()
	moved[3] ^= 0x40 // in the same /24, and clear of a peer
	seen.new = netip.AddrFrom4(moved)

	entries := []datconf.Entry{byNetdev: entry, byAddress: *entry.WithParams(seen.old.String(), 0)}
	entries[byAddress].Name += "-by-address"
	file := registries.File{Content: fmt.Appendf(nil, "%s\n%s\n", entries[byNetdev], entries[byAddress])}
	if seen.before, err = openAll(ctx, log, node, file, entries); err != nil {
		return seen, err
	}

	changed, err := log.Run(ctx, node, machine.Command{Args: readdressRole.Args(node.Executable(), at.Netdev.Name, seen.new.String())})
	if err != nil {
		return seen, err
	}
	if !changed.Succeeded() {
		return seen, fmt.Errorf("re-addressing %s: %s", at.Netdev.Name, changed.Stderr)
	}
	if at.Port.Transport == topology.RoCE {
		if err := awaitGID(ctx, node, seen.new); err != nil {
			return seen, err
		}
	}
	seen.after, err = openAll(ctx, log, node, file, entries)
	return seen, err
}

// awaitGID waits for the kernel, which enters a new address in a RoCE port's
// table some time after the interface has it.
func awaitGID(ctx context.Context, node machine.Node, address netip.Addr) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	isAddress := func(gid topology.GID) bool { return gid.Value.Unmap() == address }
	for {
		hardware, err := node.Topology(ctx)
		if err != nil {
			return fmt.Errorf("waiting for the GID of %s: %w", address, err)
		}
		for _, adapter := range hardware.Adapters {
			if slices.ContainsFunc(adapter.Ports, func(port topology.Port) bool { return slices.ContainsFunc(port.GIDs, isAddress) }) {
				return nil
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// readdressRole replaces a netdev's first IPv4 address.
var readdressRole = role.Define("readdress", func(args []string) error {
	if len(args) != 2 {
		return errors.New("want a netdev and an address")
	}
	replacement, err := netip.ParseAddr(args[1])
	if err != nil {
		return err
	}
	link, err := netlink.LinkByName(args[0])
	if err != nil {
		return err
	}
	addresses, err := netlink.AddrList(link, netlink.FAMILY_V4)
	if err != nil || len(addresses) == 0 {
		return errors.Join(err, errors.New("found no IPv4 address"))
	}
	address := addresses[0]
	if err := netlink.AddrDel(link, &address); err != nil {
		return err
	}
	address.IP = replacement.AsSlice()
	return netlink.AddrAdd(link, &address)
})
