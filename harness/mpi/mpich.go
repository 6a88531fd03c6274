package mpi

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	probe "rdmacheck/harness/probe/mpi"
)

func init() {
	register(implementation{
		name:      "MPICH",
		banner:    "MPICH Version:",
		launchers: []string{"mpiexec.hydra"},
		libraries: []string{"libmpich.so.12", "libmpi.so.12"},
		abi:       probe.MPICH,
		dialect:   mpich{},
	})
}

// mpich is the dialect of MPICH's ch4 device and its launcher, Hydra.
type mpich struct{}

const netmodVariable = "MPIR_CVAR_CH4_NETMOD"

func (mpich) launcherArgs(job Job, where hosts) []string {
	args := []string{"-rmk", "user", "-launcher", "rsh", "-launcher-exec", where.agent, "-localhost", where.address, "-wdir", "/"}
	if job.Placement == TwoHosts {
		return append(args, "-hosts", where.address+","+secondHost, "-ppn", "1", "-n", "2")
	}
	return append(args, "-hosts", where.address, "-n", "2")
}

func (mpich) environment(job Job, _ hosts) []string {
	if job.Silent {
		return nil
	}
	return []string{"MPIR_CVAR_DEBUG_SUMMARY=1"}
}

func (mpich) masks() []string { return []string{netmodVariable, "MPIR_CVAR_OFI_USE_PROVIDER"} }

func (mpich) masked() bool { return false }

func (mpich) exclude(job Job, components []string) []string {
	return excludeTransports(job, components)
}

func (mpich) force(job Job) []string {
	_, netmod := splitName(job.Force)
	settings := []string{netmodVariable + "=" + netmod}
	if netmod == "ucx" {
		return append(settings, forceUCX(job.Through)...)
	}
	return append(settings, forceLibfabric(job.Through)...)
}

// device is what MPICH was built for, such as "ch4:ucx ofi".
func device(installed *Installation) string {
	_, rest, _ := strings.Cut(installed.banner, " Device:")
	line, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	return line
}

func (mpich) carriers(installed *Installation) []string {
	var names []string
	if netmods, isCH4 := strings.CutPrefix(device(installed), "ch4:"); isCH4 {
		for netmod := range strings.FieldsSeq(strings.ReplaceAll(netmods, ",", " ")) {
			names = append(names, "netmod/"+netmod)
		}
	}
	return names
}

func (mpich) newReader(installed *Installation) logReader {
	reader := &mpichReader{}
	reader.Loaded = installed.Carriers()
	// These devices have one way between hosts, which is TCP, and log nothing of it.
	if slices.Contains([]string{"ch3:nemesis", "ch3:sock"}, device(installed)) {
		reader.choose("netmod/tcp", "")
		reader.Complete = true
	}
	return reader
}

type mpichReader struct{ Selection }

var mpichSummary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:====|provider: |Required minimum FI_VERSION|MPICH \d|MAXIMUM |sizeof\(` +
		`|(?:MPI[DR][\w/]*|num_\w+|max_\w+|\w+_limit|tag_bits): \S+$` +
		`|(?:error checking|QMPI|debugger support|thread level|thread CS|threadcomm) +: )`)
})

func (r *mpichReader) selection() *Selection { return &r.Selection }

func (r *mpichReader) read(line string) bool {
	if lanes, logged := readUCX(line); logged {
		if len(lanes) > 0 && !r.Accepted("netmod/ofi") {
			r.choose("netmod/ucx", "")
			r.chooseLanes(lanes)
		}
		return true
	}
	if provider, named := strings.CutPrefix(line, "libfabric provider: "); named {
		r.chooseProvider(provider)
		return true
	}
	return mpichSummary().MatchString(line)
}

// chooseProvider takes a provider's name, and whatever follows it.
func (s *Selection) chooseProvider(text string) {
	if name, _, _ := strings.Cut(text, " "); name != "" {
		s.choose("netmod/ofi", "")
		s.choose(coreProvider(name), "")
		s.Complete = true
	}
}
