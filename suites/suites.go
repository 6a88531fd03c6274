// Package suites gathers the specs of every requirement.
package suites

import (
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/suites/dat"
	"rdmacheck/suites/datconf"
	"rdmacheck/suites/fabric"
)

// Names are the values of --suite.
var Names = []string{"datconf", "dat", "mpi", "fabric"}

// All returns the suites, in the order in which they run.
func All() []spec.Suite {
	return []spec.Suite{
		fabric.Suite(),

		// peers

		datconf.Suite,

		// dat
		dat.Suite(),

		// mpi
	}
}

// Catalogue lists every requirement.
func Catalogue() []requirement.Requirement { return spec.Catalogue(All()) }
