package fabric

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// The requirements on ports.
var (
	Link = requirement.Requirement{
		ID:        "fabric.link",
		Level:     requirement.Must,
		Statement: "An adapter that is in use has a link on at least one port. It is in use if one of its interfaces is up with an address, or if no other adapter has a link.",
		Source:    "rdmacheck's own rule: nothing moves without a link, but spare ports and spare adapters are normal.",
		Remedy:    "Check the cable and the switch port. On Ethernet, also bring the interface up with `ip link set NAME up`.",
	}
	SubnetManager = requirement.Requirement{
		ID:        "fabric.subnet-manager",
		Level:     requirement.Must,
		Statement: "A cabled InfiniBand port is active and has a LID.",
		Source:    "mvapich-discuss, 2011: MVAPICH2 cannot work until a subnet manager has assigned LIDs.",
		Remedy:    "Start a subnet manager on this fabric: opensm on one node, or the switch's own. If one is running, read its log for this port.",
	}
	GID = requirement.Requirement{
		ID:        "fabric.gid",
		Level:     requirement.Must,
		Statement: "An active RoCE port has a usable GID, at any index of its table.",
		Source:    "NCCL issue 1573: in a container the table has holes, and only some entries can be used.",
		Remedy:    "Give the port's interface an IP address, from which the kernel makes a GID. In a container, the interface must be in the container's network namespace.",
	}
)

func checkPorts(env *spec.Env) {
	for _, adapter := range env.Topology.Adapters {
		env.Check(Link, verdict.Subject{Name: adapter.Name}, func(c *spec.Check) { hasLink(c, env.Topology, adapter) })
		for _, port := range adapter.Ports {
			subject := verdict.Subject{Name: fmt.Sprintf("%s:%d", adapter.Name, port.Number)}
			env.Check(SubnetManager, subject, func(c *spec.Check) { isManaged(c, adapter, port) })
			env.Check(GID, subject, func(c *spec.Check) { hasGID(c, port) })
		}
	}
}

// isCabled goes by the logical state too, since iWARP drivers and older kernels
// leave the physical one unset.
func isCabled(port topology.Port) bool {
	return port.LinkUp() || slices.Contains([]string{"INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"}, port.State)
}

// carries is isCabled, except that an Ethernet port has no state between down and active.
func carries(port topology.Port) bool {
	if port.Transport == topology.InfiniBand {
		return isCabled(port)
	}
	return port.Active()
}

func hasCarrier(adapter topology.Adapter) bool { return slices.ContainsFunc(adapter.Ports, carries) }

func hasLink(c *spec.Check, machine topology.Topology, adapter topology.Adapter) {
	var linked []int
	var states []string
	for _, port := range adapter.Ports {
		if carries(port) {
			linked = append(linked, port.Number)
		}
		states = append(states, fmt.Sprintf("port %d is %s (%s)", port.Number, port.State, port.Physical))
	}
	c.Observe("links", len(linked))
	addressed, inUse := addressedNetdev(machine, adapter)
	switch {
	case len(linked) > 0:
		c.Passf("%s", strings.Join(states, ", "))
	case !slices.ContainsFunc(machine.Adapters, hasCarrier):
		c.Failf("has no link: %s.", strings.Join(states, ", "))
	case inUse:
		c.Failf("has no link, though its interface %s has an address: %s.", addressed, strings.Join(states, ", "))
	default:
		c.NotApplicablef("a spare adapter: it has no link and no address, and another has a link")
	}
}

func addressedNetdev(machine topology.Topology, adapter topology.Adapter) (name string, found bool) {
	for _, netdev := range machine.Netdevs {
		leadsHere := func(port topology.Port) bool { return slices.Contains(port.Netdevs, netdev.Name) }
		if !netdev.Up || !slices.ContainsFunc(adapter.Ports, leadsHere) {
			continue
		}
		for _, address := range netdev.Addresses {
			if address.Addr().IsGlobalUnicast() {
				return netdev.Name, true
			}
		}
	}
	return "", false
}

func isManaged(c *spec.Check, adapter topology.Adapter, port topology.Port) {
	if port.Transport != topology.InfiniBand {
		c.NotApplicablef("only InfiniBand has a subnet manager")
	}
	if !isCabled(port) {
		c.NotApplicablef("the port has no link")
	}
	// The LID itself is left out: it differs between nodes, and between runs of a subnet manager.
	c.Observe("state", port.State)
	c.Observe("has_lid", port.HasLID())
	if adapter.Family == "hfi1" {
		c.Remedyf("Start the Omni-Path fabric manager (opafm) on this fabric. If it is running, read its log for this port.")
	}
	c.Expect(port.HasLID()).To(gomega.BeTrue(),
		"is cabled, but in state %s with no LID: no subnet manager has set it up.", port.State)
	c.Expect(port.State).To(gomega.HavePrefix("ACTIVE"),
		"has a LID but is in state %s: the subnet manager has gone, or has not activated the port since its link came up.", port.State)
	c.Passf("is active, with LID %d from the subnet manager at LID %d", port.LID, port.SMLID)
}

func hasGID(c *spec.Check, port topology.Port) {
	if port.Transport != topology.RoCE {
		c.NotApplicablef("only RoCE takes its GIDs from IP addresses")
	}
	if !port.Active() {
		c.NotApplicablef("the port has no link")
	}
	if len(port.Netdevs) > 0 {
		c.Remedyf("Give %[1]s an IP address (`ip address add ADDRESS/PREFIX dev %[1]s`), from which the kernel makes a GID.", port.Netdevs[0])
	}
	c.Expect(port.GIDs).NotTo(gomega.BeEmpty(), "is active, but its GID table has no entry that can be used from here.")
	c.Observe("roce_v2", slices.ContainsFunc(port.GIDs, func(gid topology.GID) bool { return gid.Type == topology.GIDTypeV2 }))
	c.Passf("has a GID at index %d", port.GIDs[0].Index)
}
