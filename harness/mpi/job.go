package mpi

import (
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	probe "rdmacheck/harness/probe/mpi"
)

// Placement is where the ranks of a job run.
type Placement string

// The placements.
const (
	OneProcess Placement = "one process" // a singleton, with no launcher
	OneHost    Placement = "one host"    // two ranks
	TwoHosts   Placement = "two hosts"   // a rank on each
)

// Ranks is the size of MPI_COMM_WORLD.
func (p Placement) Ranks() int {
	if p == OneProcess {
		return 1
	}
	return 2
}

// MessageBytes is the size of the large message that each rank sends.
const MessageBytes = 1 << 20

// Job is one run of the probe under an MPI.
type Job struct {
	MPI       *Installation
	Placement Placement
	// Unmasked drops the settings with which a distribution or a site hides components.
	Unmasked bool
	// Exclude are components that must not be tried.
	Exclude []string
	// Force is a component that must be used. For a carrier, it means RDMA through it.
	Force string
	// Through is the hardware that Force should use, if there is any.
	Through *Match
	// Silent leaves out the logging, so that all output is what users see.
	Silent bool
	// untilStall ends the job once it has stalled.
	untilStall bool
	// slow means that the processor is emulated.
	slow bool
}

// Config names the settings that the job starts from.
func (j Job) Config() string {
	switch {
	case j.Force != "":
		return "forced " + j.Force
	case j.Unmasked:
		return "unmasked"
	default:
		return "as shipped"
	}
}

// String is the scenario, such as "unmasked, two hosts".
func (j Job) String() string {
	text := j.Config() + ", " + string(j.Placement)
	if len(j.Exclude) > 0 {
		text += ", without " + strings.Join(j.Exclude, " ")
	}
	if j.Silent {
		text += ", no logging"
	}
	return text
}

// Workaround is the environment, as a shell takes it, that keeps components out of this job.
func (j Job) Workaround(components []string) string {
	return ShellSettings(j.MPI.exclude(j, components))
}

// Forcing is the environment, as a shell takes it, that forces j.Force.
func (j Job) Forcing() string { return ShellSettings(j.MPI.force(j)) }

// ShellSettings quotes NAME=VALUE pairs for a shell.
func ShellSettings(settings []string) string {
	words := make([]string, len(settings))
	for i, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		words[i] = name + "=" + shellescape.Quote(value)
	}
	return strings.Join(words, " ")
}

// Masked reports whether an unmasked job may differ from one as shipped.
func (in *Installation) Masked() bool {
	return in.masked() || slices.ContainsFunc(in.software.Env(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(in.allMasks(), func(glob string) bool {
			matched, _ := path.Match(glob, name) // The globs are rdmacheck's own.
			return matched
		})
	})
}

// Carriers are the components through which the MPI may be able to use UCX and libfabric.
func (in *Installation) Carriers() []string { return in.carriers(in) }

// Forceable lists the carriers, and the table's components for adapters that an MPI of this kind may have.
func (in *Installation) Forceable(table Table) []string {
	names := in.Carriers()
	for _, component := range table {
		framework, _ := splitName(component.Name)
		if in.abi == probe.OpenMPI && component.Kind == Adapter && slices.Contains([]string{"pml", "mtl", "btl"}, framework) {
			names = append(names, component.Name)
		}
	}
	return names
}

func (in *Installation) allMasks() []string {
	return append(in.masks(), ucxTransports, "UCX_NET_DEVICES", libfabricProviders)
}

// schedulerVariables would make a launcher spread over the allocation that
// rdmacheck runs in, or a singleton take itself for a rank of that job.
var schedulerVariables = []string{
	"SLURM_*", "PBS_*", "LSB_*", "LSF_*", "SGE_*", "PE_HOSTFILE", "JOB_ID", "LOADL_*", "COBALT_*", "FLUX_*",
	"PMI_*", "PMIX_ID", "PMIX_RANK", "PMIX_NAMESPACE", "PMIX_SERVER_*", "OMPI_COMM_*",
	"HYDRA_*", "I_MPI_HYDRA_*", "I_MPI_PMI*", "I_MPI_JOB_*",
}

// unset lists the variables that the job does not inherit.
func (j Job) unset() []string {
	// A site's own logging would send the selection elsewhere, or pass for noise.
	globs := append([]string{"UCX_LOG_*", "FI_LOG_*", "I_MPI_DEBUG*"}, schedulerVariables...)
	if j.Unmasked {
		globs = append(globs, j.MPI.allMasks()...)
	}
	return globs
}

func (j Job) settings(where hosts) []string {
	settings := append(j.MPI.searchPaths(), j.MPI.environment(j, where)...)
	if len(within("ucx", j.Exclude)) > 0 {
		// UCX would warn of each transport that it is told to leave out and does not have.
		settings = append(settings, "UCX_WARN_INVALID_CONFIG=n")
	}
	if j.slow {
		settings = append(settings, ucxPatience)
	}
	if !j.Silent {
		settings = append(settings, ucxLogging)
	}
	if j.Force != "" {
		settings = append(settings, j.MPI.force(j)...)
	}
	return append(settings, j.MPI.exclude(j, j.Exclude)...)
}

// inherited is the value that a masking variable has in the job.
func (j Job) inherited(name string) string {
	if j.Unmasked {
		return ""
	}
	return lookUp(j.MPI.software.Env(), name)
}

// within returns the bare names of those components that belong to a framework.
func within(framework string, components []string) []string {
	var names []string
	for _, component := range components {
		if name, belongs := strings.CutPrefix(component, framework+"/"); belongs {
			names = append(names, name)
		}
	}
	return names
}

// narrow takes names out of a selection list as Open MPI, UCX and libfabric
// write them: "a,b" for only these, and "^a,b" for all but these.
func narrow(list string, names []string) string {
	rest, negated := strings.CutPrefix(list, "^")
	items := strings.FieldsFunc(rest, func(r rune) bool { return r == ',' || r == ' ' })
	if negated {
		return "^" + strings.Join(appendNew(items, names...), ",")
	}
	kept := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(names, item) })
	// A list that names none of them may hold an alias for them.
	if len(kept) == 0 || len(kept) == len(items) {
		return "^" + strings.Join(names, ",")
	}
	return strings.Join(kept, ",")
}

// excludeTransports is the part of dialect.exclude that all MPIs share.
func excludeTransports(job Job, components []string) []string {
	var settings []string
	if names := within("ucx", components); len(names) > 0 {
		settings = append(settings, ucxTransports+"="+narrow(job.inherited(ucxTransports), names))
	}
	if names := within("libfabric", components); len(names) > 0 {
		settings = append(settings, libfabricProviders+"="+narrow(job.inherited(libfabricProviders), names))
	}
	return settings
}
