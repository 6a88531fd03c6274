package mpi

import probe "rdmacheck/harness/probe/mpi"

// MVAPICH 3 and later are built on MPICH's ch4 device.
func init() {
	register(implementation{
		name:      "MVAPICH",
		banner:    "MVAPICH Version:",
		launchers: []string{"mpiexec.hydra"},
		libraries: []string{"libmpi.so.12", "libmpi.so.0"},
		abi:       probe.MPICH,
		dialect:   mpich{},
	})
}
