package fabric

import (
	"slices"

	"github.com/onsi/gomega"

	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// The requirements on device nodes.
var (
	VerbsDevice = requirement.Requirement{
		ID:        "fabric.verbs-device",
		Level:     requirement.Must,
		Statement: "The kernel offers a verbs device for every adapter.",
		Source:    `rdma-core, Documentation/libibverbs.md, "Device nodes".`,
		Remedy:    "Load the module with `modprobe ib_uverbs`. The rdma-core package loads it at boot.",
	}
	DeviceAccess = requirement.Requirement{
		ID:        "fabric.device-access",
		Level:     requirement.Must,
		Statement: "This user can open the device nodes of every adapter.",
		Source:    `rdma-core, Documentation/libibverbs.md, "Device nodes" and "Permissions".`,
		Remedy:    "Give users read and write access: a udev rule with MODE=\"0666\", or membership of the node's group. In a container or a job, allow the device in its cgroup.",
	}
	ConnectionManager = requirement.Requirement{
		ID:        "fabric.connection-manager",
		Level:     requirement.Should,
		Statement: "The kernel offers RDMA CM to programs, where an adapter can use it.",
		Source:    "mvapich-discuss, 2011: MVAPICH2 sometimes needs RDMA CM. uDAPL's cma provider always does.",
		Remedy:    "Load the module with `modprobe rdma_ucm`. The rdma-core package loads it at boot.",
	}
)

func checkDevices(env *spec.Env) {
	for _, adapter := range env.Topology.Adapters {
		subject := verdict.Subject{Name: adapter.Name}
		env.Check(VerbsDevice, subject, func(c *spec.Check) {
			c.Expect(adapter.Uverbs.Path).NotTo(gomega.BeEmpty(),
				"has no entry in /sys/class/infiniband_verbs, so it has no device node and programs cannot see it.")
			c.Passf("has the verbs device %s", adapter.Uverbs.Path)
		})
		env.Check(DeviceAccess, subject, func(c *spec.Check) {
			if adapter.Uverbs.Path == "" {
				c.NotApplicablef("the kernel offers the adapter no verbs device")
			}
			opens(c, adapter.Uverbs)
		})
	}
	for _, device := range env.Topology.Devices {
		env.Check(DeviceAccess, verdict.Subject{Name: device.Path}, func(c *spec.Check) {
			if device.Path == topology.ConnectionManager {
				needsConnections(c, env.Topology)
			}
			opens(c, device)
		})
	}
	env.Check(ConnectionManager, verdict.Subject{Name: "rdma_cm"}, func(c *spec.Check) {
		needsConnections(c, env.Topology)
		c.Expect(env.Topology.Devices).To(gomega.ContainElement(gomega.HaveField("Path", topology.ConnectionManager)),
			"the kernel has no rdma_cm device, so programs that connect through librdmacm will fail.")
		c.Passf("the kernel offers %s", topology.ConnectionManager)
	})
}

func opens(c *spec.Check, device topology.DeviceNode) {
	c.Observe("access", device.Access)
	if device.Access == topology.Missing {
		c.Remedyf("In a container, pass the device nodes in, as with `docker run --device /dev/infiniband`. On a host, check that /dev is a devtmpfs.")
		c.Failf("the device node %s does not exist, though the kernel has the device.", device.Path)
	}
	c.Expect(device.Access).To(gomega.Equal(topology.Usable), "this user is not allowed to open %s for reading and writing.", device.Path)
	c.Passf("%s opens", device.Path)
}

func needsConnections(c *spec.Check, machine topology.Topology) {
	connects := func(port topology.Port) bool { return port.Transport != topology.Other }
	for _, adapter := range machine.Adapters {
		if adapter.Uverbs.Path != "" && slices.ContainsFunc(adapter.Ports, connects) {
			return
		}
	}
	c.NotApplicablef("no adapter here can use RDMA CM")
}
