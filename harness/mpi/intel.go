package mpi

import (
	"cmp"
	"path/filepath"
	"strings"

	probe "rdmacheck/harness/probe/mpi"
)

func init() {
	register(implementation{
		name:      "Intel MPI",
		banner:    "Intel(R) MPI Library",
		launchers: []string{"mpiexec.hydra"},
		libraries: []string{"libmpi.so.12"},
		abi:       probe.MPICH,
		dialect:   intelMPI{},
	})
}

// intelMPI has a Hydra of its own, and reaches every network through libfabric.
type intelMPI struct{ mpich }

func (intelMPI) launcherArgs(job Job, where hosts) []string {
	args := []string{"-bootstrap", "rsh", "-bootstrap-exec", where.agent, "-iface", where.netdev, "-wdir", "/"}
	if job.Placement == TwoHosts {
		return append(args, "-hosts", "localhost,"+secondHost, "-ppn", "1", "-n", "2")
	}
	return append(args, "-hosts", "localhost", "-n", "2")
}

func (intelMPI) environment(job Job, _ hosts) []string {
	// Intel's vars.sh sets these two.
	env := job.MPI.software.Env()
	settings := []string{
		"I_MPI_ROOT=" + cmp.Or(lookUp(env, "I_MPI_ROOT"), job.MPI.prefix),
		"FI_PROVIDER_PATH=" + cmp.Or(lookUp(env, "FI_PROVIDER_PATH"), filepath.Dir(job.MPI.library)),
		"I_MPI_PIN=0",
	}
	if !job.Silent {
		settings = append(settings, "I_MPI_DEBUG=1")
	}
	return settings
}

func (intelMPI) masks() []string { return []string{"I_MPI_FABRICS", "I_MPI_OFI_PROVIDER"} }

func (intelMPI) carriers(*Installation) []string { return []string{"netmod/ofi"} }

func (intelMPI) force(job Job) []string { return forceLibfabric(job.Through) }

func (intelMPI) newReader(installed *Installation) logReader {
	return &intelReader{Selection{Loaded: installed.Carriers()}}
}

type intelReader struct{ Selection }

func (r *intelReader) selection() *Selection { return &r.Selection }

func (r *intelReader) read(line string) bool {
	if lanes, logged := readUCX(line); logged {
		if r.Accepted("libfabric/mlx") {
			r.chooseLanes(lanes)
		}
		return true
	}
	_, text, logged := strings.Cut(line, "MPI startup(): ")
	if provider, named := strings.CutPrefix(text, "libfabric provider: "); named {
		r.chooseProvider(provider)
	}
	// Its warnings carry no rank, apart from this one, which every singleton gets.
	return logged && (strings.HasPrefix(line, "[") || strings.HasPrefix(text, "PMI server not found"))
}
