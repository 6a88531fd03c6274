package mpi

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	probe "rdmacheck/harness/probe/mpi"
)

func init() {
	register(implementation{
		name:   "Open MPI",
		banner: "Open MPI v",
		// Debian's plain mpirun is an alternative, which may lead to MPICH.
		launchers: []string{"mpirun.openmpi", "orterun", "mpirun"},
		libraries: []string{"libmpi.so.40", "libmpi.so.80"},
		abi:       probe.OpenMPI,
		dialect:   openMPI{},
	})
}

type openMPI struct{}

// frameworks are those of Open MPI whose components may touch an adapter.
var frameworks = []string{"pml", "mtl", "btl", "osc", "coll"}

const mcaPrefix = "OMPI_MCA_"

func mca(name, value string) string { return mcaPrefix + name + "=" + value }

func (openMPI) launcherArgs(job Job, _ hosts) []string {
	where := "localhost:2"
	if job.Placement == TwoHosts {
		where = "localhost," + secondHost
	}
	return []string{"--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--wdir", "/", "--host", where, "-n", "2"}
}

func (openMPI) environment(job Job, where hosts) []string {
	settings := []string{
		// Open MPI 4 starts daemons with ORTE, and Open MPI 5 with PRRTE.
		mca("orte_default_hostfile", "none"), "PRTE_MCA_prte_default_hostfile=/dev/null",
		mca("plm_rsh_agent", where.agent), "PRTE_MCA_plm_ssh_agent=" + where.agent,
		mca("odls_base_sigkill_timeout", "0"),
		// A job that is killed leaves its shared memory files behind.
		mca("btl_vader_backing_directory", where.folder), mca("btl_sm_backing_directory", where.folder),
		mca("mpi_yield_when_idle", "1"), mca("mpi_warn_on_fork", "0"),
	}
	if job.Unmasked {
		// Components that cannot be loaded, such as those for CUDA, are not the subject.
		settings = append(settings, mca("mca_base_param_files", os.DevNull), mca("mca_base_component_show_load_errors", "0"))
	}
	if path := componentPath(job.MPI); path != "" {
		settings = append(settings, mca("mca_base_component_path", path))
	}
	if !job.Silent {
		settings = append(settings, mca("opal_common_ofi_verbose", "1"))
		for _, framework := range frameworks {
			settings = append(settings, mca(framework+"_base_verbose", "10"))
		}
	}
	return settings
}

// componentPath puts the components of a prefix that has no MPI before the MPI's own.
func componentPath(installed *Installation) string {
	software := installed.software
	if software.Prefix == "" || software.Prefix == installed.prefix {
		return ""
	}
	added := filepath.Join(software.Prefix, "lib/openmpi")
	if _, err := os.Stat(software.HostPath(added)); err != nil {
		return ""
	}
	own := filepath.Join(filepath.Dir(installed.library), "openmpi")
	return joinPaths(slices.Concat([]string{added}, glob(software, own+"/lib/openmpi*"), []string{own})...)
}

func (openMPI) masks() []string {
	masks := []string{mcaPrefix + "*_provider_*clude"}
	for _, framework := range frameworks {
		masks = append(masks, mcaPrefix+framework)
	}
	return masks
}

func (openMPI) masked() bool { return true }

func (openMPI) carriers(*Installation) []string { return []string{"pml/ucx", "mtl/ofi"} }

func (openMPI) exclude(job Job, components []string) []string {
	var settings []string
	for _, framework := range frameworks {
		if names := within(framework, components); len(names) > 0 {
			shipped := cmp.Or(job.inherited(mcaPrefix+framework), fileParameter(job, framework))
			settings = append(settings, mca(framework, narrow(shipped, names)))
		}
	}
	return append(settings, excludeTransports(job, components)...)
}

// fileParameter is a parameter's value in the user's file, or else in the installation's.
func fileParameter(job Job, name string) string {
	if job.Unmasked {
		return ""
	}
	software := job.MPI.software
	const file = "openmpi-mca-params.conf"
	files := []string{lookUp(software.Env(), "HOME") + "/.openmpi/mca-params.conf", job.MPI.prefix + "/etc/" + file}
	if job.MPI.prefix == "/" || strings.HasPrefix(job.MPI.prefix+"/", "/usr/") {
		files = append(files, glob(software, "/etc/openmpi*/"+file)...)
	}
	for _, path := range files {
		content, _ := os.ReadFile(software.HostPath(path)) // Most do not exist.
		for _, line := range slices.Backward(strings.Split(string(content), "\n")) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == name {
				return strings.Trim(value, " \t\r\"'")
			}
		}
	}
	return ""
}

func (openMPI) force(job Job) []string {
	framework, name := splitName(job.Force)
	settings := []string{mca("pml", name), mca("btl", "self")}
	switch framework {
	case "mtl":
		settings = []string{mca("pml", "cm"), mca("mtl", name), mca("btl", "self")}
	case "btl":
		settings = []string{mca("pml", "ob1"), mca("btl", name+",self")}
	}
	switch job.Force {
	case "pml/ucx":
		settings = append(settings, mca("pml_ucx_tls", "any"), mca("pml_ucx_devices", "any"))
		settings = append(settings, forceUCX(job.Through)...)
	case "mtl/ofi":
		settings = append(settings, mca("mtl_ofi_provider_include", forcedProvider(job.Through)))
		settings = append(settings, forceLibfabric(job.Through)...)
	}
	return settings
}

func (openMPI) newReader(*Installation) logReader { return &openMPIReader{} }
