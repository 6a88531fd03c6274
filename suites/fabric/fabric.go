// Package fabric checks what every RDMA program needs of a node before it can
// start. It only reads, so it is safe beside running jobs.
package fabric

import (
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
)

// Suite is the fabric suite. One cause fails one requirement: a check whose
// precondition another has already failed is not applicable.
func Suite() spec.Suite {
	return spec.Suite{Requirements: requirements(), Register: register}
}

func requirements() []requirement.Requirement {
	return []requirement.Requirement{
		Link, SubnetManager, GID,
		VerbsDevice, DeviceAccess, ConnectionManager,
		UserspaceDriver, DriverABI,
		Memlock, MemlockUnlimited,
	}
}

func register(env *spec.Env) error {
	if len(env.Topology.Adapters) == 0 {
		env.NotApplicable(verdict.Subject{Name: "adapters"}, "the machine has no RDMA adapter", requirements()...)
		return nil
	}
	checkPorts(env)
	checkDevices(env)
	checkMemlock(env)
	checkDrivers(env)
	return nil
}
