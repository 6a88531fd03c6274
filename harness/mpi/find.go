package mpi

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/stack"
)

// Installation is one MPI in a stack.
type Installation struct {
	// Name has no patch level, such as "Open MPI 4.1", so that it survives upgrades.
	Name    string
	Version string
	// Unloadable says why the library could not be identified. Name is then its path.
	Unloadable string

	prefix, launcher, library string
	banner                    string
	software                  stack.Stack
	*implementation
}

// libraryDirs are where a prefix keeps libmpi.
var libraryDirs = []string{"lib/release", "lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}

// Find returns the MPIs that have a launcher on the stack's PATH, or where
// Fedora and SUSE keep their modules. MPIs in a prefix replace all others.
func Find(ctx context.Context, software stack.Stack, node machine.Runner) ([]*Installation, error) {
	var candidates []*Installation
	if software.Prefix != "" {
		candidates = candidatesIn(software, software.Prefix+"/bin")
	}
	if len(candidates) == 0 {
		for _, dir := range binDirs(software) {
			candidates = append(candidates, candidatesIn(software, dir)...)
		}
	}
	// Several candidates may share a library. Its banner says which of them it is.
	var libraries [][]*Installation
	for _, candidate := range candidates {
		same := func(group []*Installation) bool { return sameFile(software, group[0].library, candidate.library) }
		if i := slices.IndexFunc(libraries, same); i >= 0 {
			libraries[i] = append(libraries[i], candidate)
		} else {
			libraries = append(libraries, []*Installation{candidate})
		}
	}
	found := make([]*Installation, len(libraries))
	var identifying errgroup.Group
	for i, group := range libraries {
		identifying.Go(func() (err error) {
			found[i], err = identify(ctx, node, group)
			return err
		})
	}
	if err := identifying.Wait(); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(installed *Installation) bool { return installed == nil })
	tellApart(found)
	return found, nil
}

func binDirs(software stack.Stack) []string {
	dirs := filepath.SplitList(lookUp(software.Env(), "PATH"))
	for _, pattern := range []string{"/usr/lib64/*/bin", "/usr/lib64/mpi/gcc/*/bin"} {
		dirs = append(dirs, glob(software, pattern)...)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

func candidatesIn(software stack.Stack, binDir string) []*Installation {
	var candidates []*Installation
	for _, each := range implementations {
		launcher := firstFile(software, []string{binDir}, each.launchers)
		if launcher == "" {
			continue
		}
		// A launcher on the PATH may be a link into its own prefix.
		for _, launcher := range []string{launcher, linkTarget(software, launcher)} {
			prefix := filepath.Dir(filepath.Dir(launcher))
			var dirs []string
			for _, dir := range libraryDirs {
				dirs = append(dirs, filepath.Join(prefix, dir))
			}
			if library := firstFile(software, dirs, each.libraries); library != "" {
				candidates = append(candidates, &Installation{
					prefix: prefix, launcher: launcher, library: library, software: software, implementation: each,
				})
				break
			}
		}
	}
	return candidates
}

func linkTarget(software stack.Stack, launcher string) string {
	target, _ := filepath.EvalSymlinks(software.HostPath(launcher)) // The launcher was just seen.
	return inStack(software, target)
}

func inStack(software stack.Stack, hostPath string) string {
	return filepath.Join("/", strings.TrimPrefix(hostPath, software.Root))
}

func firstFile(software stack.Stack, dirs, names []string) string {
	for _, name := range names {
		for _, dir := range dirs {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(software.HostPath(path)); err == nil && !info.IsDir() {
				return path
			}
		}
	}
	return ""
}

func glob(software stack.Stack, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(software.Root, pattern)) // A path that is no pattern matches nothing.
	for i, path := range paths {
		paths[i] = inStack(software, path)
	}
	return paths
}

func sameFile(software stack.Stack, a, b string) bool {
	infoA, errA := os.Stat(software.HostPath(a))
	infoB, errB := os.Stat(software.HostPath(b))
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+\.\d+)[\w.]*`) })

// identify returns the candidate that the library's banner names. It returns
// nil for a known MPI whose own launcher is not there.
func identify(ctx context.Context, node machine.Runner, candidates []*Installation) (*Installation, error) {
	first := candidates[0]
	outcome, err := machine.Capture(ctx, node, machine.Command{
		Args:    probe.Identify.Args(node.Executable(), first.library),
		Env:     first.searchPaths(),
		Timeout: 5 * time.Minute,
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("identifying %s: %w", first.library, err)
	case outcome.Code == probe.ExitUnloadable:
		first.Name, first.Unloadable = first.library, strings.TrimSpace(string(outcome.Stderr))
		return first, nil
	case !outcome.Succeeded():
		return nil, fmt.Errorf("identifying %s: the probe %s: %.300s", first.library, outcome.Exit, outcome.Stderr)
	}
	banner := string(outcome.Stdout)
	for _, each := range implementations {
		_, rest, named := strings.Cut("\n"+banner, "\n"+each.banner)
		version := versionNumber().FindStringSubmatch(rest)
		if !named || version == nil {
			continue
		}
		i := slices.IndexFunc(candidates, func(candidate *Installation) bool { return candidate.implementation == each })
		if i < 0 {
			return nil, nil
		}
		found := candidates[i]
		found.Name, found.Version, found.banner = each.name+" "+version[1], version[0], banner
		return found, nil
	}
	// It stays in the list, so that it is reported and the other MPIs are still tested.
	first.Name, first.banner, first.implementation = first.library, banner, nil
	return first, nil
}

// Unknown returns an error for an MPI that rdmacheck cannot drive.
func (in *Installation) Unknown() error {
	if in.implementation != nil {
		return nil
	}
	line, _, _ := strings.Cut(in.banner, "\n")
	return fmt.Errorf("rdmacheck does not know the MPI that calls itself %.100q", line)
}

// tellApart adds the prefix to the names of MPIs that come after one of the same name.
func tellApart(found []*Installation) {
	taken := map[string]bool{}
	for _, installed := range found {
		if taken[installed.Name] {
			installed.Name += " in " + installed.prefix
		}
		taken[installed.Name] = true
	}
}

// searchPaths do what loading the MPI's environment module would.
func (in *Installation) searchPaths() []string {
	if in.prefix == "/usr" || in.prefix == "/" {
		return nil
	}
	env := in.software.Env()
	return []string{
		"PATH=" + joinPaths(filepath.Dir(in.launcher), lookUp(env, "PATH")),
		"LD_LIBRARY_PATH=" + joinPaths(filepath.Dir(in.library), lookUp(env, "LD_LIBRARY_PATH")),
	}
}

func joinPaths(dirs ...string) string {
	return strings.Join(slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" }), ":")
}

// lookUp returns a variable's last value, which is the one that a process gets.
func lookUp(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
