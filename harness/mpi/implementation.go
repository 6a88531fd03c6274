// Package mpi finds the MPIs of a stack, runs jobs with them and reads which
// components they selected.
package mpi

import (
	probe "rdmacheck/harness/probe/mpi"
)

// implementation is all that is particular to one MPI. Each has a file of its
// own, which registers it.
type implementation struct {
	name string
	// banner starts the MPI_Get_library_version of this MPI. The version follows it.
	banner string
	// launchers and libraries are file names, in order of preference.
	launchers, libraries []string
	abi                  probe.ABI
	dialect
}

// dialect is how an MPI is started, configured and understood.
type dialect interface {
	// launcherArgs start two ranks.
	launcherArgs(job Job, hosts hosts) []string
	// environment holds what every job needs, and unless it is silent, the logging.
	environment(job Job, hosts hosts) []string
	// masks are globs for the environment variables that hide components.
	masks() []string
	// masked reports whether the installation may hide components by other means.
	masked() bool
	// carriers are the components through which it can be asked to use UCX and libfabric.
	carriers(installed *Installation) []string
	// exclude returns the settings that keep components from being tried.
	exclude(job Job, components []string) []string
	// force returns the settings that leave the job no way but job.Force.
	force(job Job) []string
	newReader(installed *Installation) logReader
}

var implementations []*implementation

func register(described implementation) { implementations = append(implementations, &described) }

// hosts is what a launcher needs to know of where a job runs.
type hosts struct {
	folder string // the job's folder on the first node
	agent  string // stands in for ssh
	// address and netdev are where the second host reaches the first.
	address, netdev string
}

// secondHost is the name under which a launcher knows the second host. It is an
// address so that nobody asks DNS about it.
const secondHost = "127.0.0.2"
