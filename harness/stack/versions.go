package stack

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// part is one piece of RDMA software, under the names that packagers give it.
type part struct {
	// debs are the starts of Debian's names, which end in library versions.
	debs []string
	// names are whole names of rpm and conda packages.
	names []string
	// libraries are the starts of file names.
	libraries []string
	// pkgConfig are the names of its .pc files.
	pkgConfig []string
}

var parts = []part{
	{debs: []string{"libdat2"}, libraries: []string{"libdat2.so", "libdat.so"}},
	{debs: []string{"libdapl2", "dapl2-"}, names: []string{"dapl", "compat-dapl", "dapl-utils"}, libraries: []string{"libdaplo", "libdaplcma", "libdaplscm"}},
	{
		debs: []string{"libibverbs1", "ibverbs-providers", "rdma-core"}, names: []string{"libibverbs", "libibverbs1", "rdma-core"},
		libraries: []string{"libibverbs.so"}, pkgConfig: []string{"libibverbs"},
	},
	{debs: []string{"librdmacm1"}, names: []string{"librdmacm", "librdmacm1"}, libraries: []string{"librdmacm.so"}, pkgConfig: []string{"librdmacm"}},
	{debs: []string{"libibumad"}, names: []string{"libibumad", "libibumad3"}, libraries: []string{"libibumad.so"}, pkgConfig: []string{"libibumad"}},
	{debs: []string{"libucx", "ucx"}, names: []string{"ucx", "ucx-ib", "ucx-rdmacm"}, libraries: []string{"libucp.so"}, pkgConfig: []string{"ucx"}},
	{debs: []string{"libfabric"}, names: []string{"libfabric", "libfabric1"}, libraries: []string{"libfabric.so"}, pkgConfig: []string{"libfabric"}},
	{debs: []string{"libpsm"}, names: []string{"libpsm2", "infinipath-psm"}, libraries: []string{"libpsm2.so", "libpsm_infinipath.so"}},
	{
		debs:      []string{"openmpi", "libopenmpi", "mpich", "libmpich", "mvapich"},
		names:     []string{"openmpi", "openmpi3", "openmpi4", "openmpi5", "mpich", "mvapich", "mvapich2", "mvapich2-psm2", "impi_rt"},
		libraries: []string{"libmpi.so", "libmpich.so"}, pkgConfig: []string{"ompi", "mpich", "mvapich", "mvapich2"},
	},
	{debs: []string{"libpmix"}, names: []string{"pmix", "libpmix"}, libraries: []string{"libpmix.so"}, pkgConfig: []string{"pmix"}},
}

func (p part) hasPackage(name string) bool {
	return slices.Contains(p.names, name) || (startsWithAny(name, p.debs) && !strings.HasSuffix(name, "-dev"))
}

func isRDMAPackage(name string) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.hasPackage(name) })
}

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// Versions maps the names of the stack's RDMA packages to their versions, and
// "distribution" to the root's own name for itself. A package that the prefix
// replaces is left out, so that no waiver mistakes the one for the other.
func (s Stack) Versions() map[string]string {
	versions := maps.Clone(s.Packages)
	if versions == nil {
		var err error
		if versions, err = s.InstalledPackages(); err != nil {
			versions = map[string]string{"rpm database": "not read: " + err.Error()}
		}
	}
	maps.Copy(versions, s.Provenance)
	if name := s.distribution(); name != "" {
		versions["distribution"] = name
	}
	if s.Prefix == "" {
		return versions
	}
	conda := s.condaVersions()
	for _, part := range parts {
		if built := s.builtVersions(part, conda); len(built) > 0 {
			maps.DeleteFunc(versions, func(name, _ string) bool { return part.hasPackage(name) })
			maps.Copy(versions, built)
		}
	}
	return versions
}

// InstalledPackages reads the RDMA packages from the root's dpkg or rpm database.
func (s Stack) InstalledPackages() (map[string]string, error) {
	if versions := s.dpkgVersions(); len(versions) > 0 {
		return versions, nil
	}
	return s.rpmVersions()
}

func (s Stack) distribution() string {
	path, _ := s.first("/etc/os-release", "/usr/lib/os-release")
	return strings.Trim(fieldOf(s.readText(path), "PRETTY_NAME="), `"'`)
}

// readText returns "" for a file that cannot be read.
func (s Stack) readText(path string) string {
	if !isRegular(s.HostPath(path)) {
		return ""
	}
	content, _ := os.ReadFile(s.HostPath(path))
	return string(content)
}

// fieldOf returns the rest of the first line that starts with label.
func fieldOf(text, label string) string {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, label); found {
			return strings.Clone(strings.TrimSpace(value))
		}
	}
	return ""
}
