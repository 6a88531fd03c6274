package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

const ownRule = "rdmacheck's own rule: DAT has return codes and events for failures, so none may show as a crash or a hang."

func peerKilledRule() rule {
	return judged(requirement.Requirement{
		ID: "dat.fault.peer-killed", Level: requirement.Must, Source: ownRule,
		Statement: "When the peer's process is killed, the survivor is told that the connection has ended.",
	}, playing(calls, canConnect|consent, probe.KillPeer), func(c *spec.Check, seen probe.Ending) {
		expectEnding(c, "the death of the peer", seen, libdat.Disconnected, libdat.Broken)
	})
}

func faultRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.fault.low-memlock", Level: requirement.Must, Source: ownRule,
			Statement: "With 64 KiB of locked memory, the provider works or fails cleanly and promptly.",
			Remedy:    "This is for the provider's maintainers to mend. Until then, keep the locked-memory limit high: see fabric.memlock.",
		}, playing(apart, dataPath|consent, probe.WithLowMemlock), expectCleanEnd),

		judged(requirement.Requirement{
			ID: "dat.fault.no-permission", Level: requirement.Must, Source: ownRule,
			Statement: "Without permission on the device nodes, the provider fails cleanly and promptly.",
		}, playing(faults, dataPath|isolation|netdev, probe.WithoutPermission), func(c *spec.Check, seen probe.Struggle) {
			c.Expect(seen.Refusal).NotTo(BeEmpty(), "no call failed, and the attempt to connect led to %v", seen.Event)
			c.Passf("%s", seen.Refusal)
		}),

		judged(requirement.Requirement{
			ID: "dat.fault.address-removed", Level: requirement.Must, Source: ownRule,
			Statement: "When the interface loses its address under an open adapter, the provider works or fails cleanly and promptly.",
		}, playing(faults, dataPath|isolation|netdev, probe.WithAddressRemoved), expectCleanEnd),

		judged(requirement.Requirement{
			ID: "dat.fault.port-down", Level: requirement.Must, Source: ownRule,
			Statement: "With the port down, the provider works or fails cleanly and promptly.",
		}, playing(faults, dataPath|isolation|netdev, probe.WithPortDown), expectCleanEnd),
	}
}

func expectCleanEnd(c *spec.Check, seen probe.Struggle) {
	if seen.Refusal != "" {
		c.Passf("%s", seen.Refusal)
		return
	}
	c.Expect(seen.Event).NotTo(Equal(libdat.NoEvent), "dat_ep_connect succeeded, and no event followed, long after its timeout")
	c.Passf("the attempt to connect led to %v", seen.Event)
}
