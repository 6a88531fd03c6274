package dat

import (
	"fmt"
	"path"
	"slices"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// entry is a line of a dat.conf that dat_ia_open can reach.
type entry struct {
	datconf.Entry
	datconf.Placement
	*survey
	subject   verdict.Subject
	generated bool
	unopened  string // why it is not opened at all
	openings  *spec.Observation[openings]
}

// whyNotToOpen says why the entry is left alone, or returns "". twinned means
// that a DAT 2.0 entry has the same name.
func (e *entry) whyNotToOpen(twinned bool) string {
	harmless := e.env.Offers.Isolated || e.env.Options.Intrusive
	device := datconf.ParseParams(e.Params).Device
	oldProvider := e.Placement.Library.Loads() && (e.Provider == nil || e.Provider.API.Major == e.API.Major)
	switch {
	case e.Presence == datconf.Absent:
		return e.Reason
	case len(e.env.Topology.Adapters) == 0:
		return noAdapter
	case e.API.Major != 2 && (twinned || oldProvider):
		return fmt.Sprintf("it is for DAT %v programs, and rdmacheck drives %s", e.API, datconf.RegistryLibrary)
	case e.Provider == nil && lacks(e.env.Topology, device):
		return "this machine has no " + device
	case e.Presence == datconf.Undetermined && e.Provider != nil && e.Mistake == nil && !harmless && device != e.env.Node.Name():
		return e.Reason + "; --intrusive opens it all the same"
	}
	return ""
}

// lacks reports whether a vendor's parameter plainly names an adapter or a netdev that is not there.
func lacks(hardware topology.Topology, device string) bool {
	form := datconf.FormOf(device)
	return (form == datconf.FormAdapter || form == datconf.FormNetdev) &&
		!slices.ContainsFunc(hardware.Adapters, func(a topology.Adapter) bool { return a.Name == device }) &&
		!slices.ContainsFunc(hardware.Netdevs, func(n topology.Netdev) bool { return n.Name == device })
}

// probeEntry asks for an entry of another major version as a DAT 2.0 program would.
func probeEntry(line datconf.Entry) probe.Entry {
	if line.API.Major != 2 {
		line.API = datconf.DAT20
	}
	key := libdat.Key{Name: line.Name, Major: line.API.Major, Minor: line.API.Minor, ThreadSafe: line.ThreadSafe}
	return probe.Entry{Key: key, Library: line.Library}
}

func opened(outcome probe.Outcome[probe.Opening]) bool {
	return outcome.Trouble == nil && outcome.Seen.Return == libdat.Success
}

// identify records what waivers tell providers apart by.
func (e *entry) identify(c *spec.Check) {
	c.Observe("provider", providerName(e.Entry))
	if e.Port.Transport != "" {
		c.Observe("transport", string(e.Port.Transport))
	}
}

func providerName(line datconf.Entry) string {
	if known := datconf.ProviderOf(line.Library); known != nil {
		return string(known.Kind)
	}
	return path.Base(line.Library)
}

// requireOpen ends a check of an entry that does not open.
func (e *entry) requireOpen(c *spec.Check) {
	e.identify(c)
	if !opened(e.openings.Get(c)[e]) {
		c.NotApplicablef("%s", doesNotOpen)
	}
}

// deviceNodes are the ones that an entry's provider opens.
func deviceNodes(hardware topology.Topology, placement datconf.Placement) []topology.DeviceNode {
	var nodes []topology.DeviceNode
	for _, adapter := range hardware.Adapters {
		if adapter.Uverbs.Path != "" && (adapter.Name == placement.Adapter || placement.Adapter == "") {
			nodes = append(nodes, adapter.Uverbs)
		}
	}
	for _, node := range hardware.Devices {
		if node.Path == topology.ConnectionManager && placement.Provider != nil && placement.Provider.Kind == datconf.CMA {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func devicePaths(hardware topology.Topology, placement datconf.Placement) (paths []string) {
	for _, node := range deviceNodes(hardware, placement) {
		paths = append(paths, node.Path)
	}
	return paths
}
