// Package suites gathers the specs of every requirement.
package suites

import (
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/suites/dat"
	"rdmacheck/suites/datconf"
	"rdmacheck/suites/fabric"
	"rdmacheck/suites/mpi"
	"rdmacheck/suites/peers"
)

// Names are the values of --suite.
var Names = []string{"datconf", "dat", "mpi", "fabric"}

// BetweenNodes are the requirements that a fleet checks on pairs of nodes.
// NeverAlone are those of them that it does not check on each node as well.
var (
	BetweenNodes = requirement.Globs{"fabric.peer.*", "dat.connect", "dat.private-data.round-trip", "mpi.uses-rdma"}
	NeverAlone   = requirement.Globs{"fabric.peer.*"}
)

// All returns the suites, in the order in which they run.
func All() []spec.Suite {
	return []spec.Suite{
		fabric.Suite(),
		peers.Suite(),
		datconf.Suite,
		dat.Suite(),
		mpi.Suite,
	}
}

// Catalogue lists every requirement.
func Catalogue() []requirement.Requirement { return spec.Catalogue(All()) }
