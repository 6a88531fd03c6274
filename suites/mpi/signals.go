package mpi

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rdmacheck/harness/mpi"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/spec"
)

// coreLibraries are the MPIs themselves, which may install what they like.
var coreLibraries = []string{"libmpi.", "libmpich.", "libopen-pal", "libopen-rte"}

func (s *subject) checkSignals(each *config) {
	s.checkManner(each, manner{
		requirement: Signals,
		applies:     func(run *mpi.Run) bool { return run.Reached >= probe.Initialised && !broke(run) },
		trace:       s.traceHandlers,
		clean:       "every signal handler belongs to the MPI or to a component in use",
	})
}

func (s *subject) traceHandlers(ctx context.Context, log *spec.Log, run *mpi.Run) (*offence, error) {
	stray := slices.DeleteFunc(slices.Clone(run.Handlers), func(handler probe.Handler) bool {
		return startsWithAny(handler.Library, coreLibraries) || slices.ContainsFunc(s.owners(run, handler), run.Accepted)
	})
	if len(stray) == 0 {
		return nil, nil
	}
	var signals, libraries, owners []string
	var unowned []probe.Handler
	for _, handler := range stray {
		name, _, _ := strings.Cut(filepath.Base(handler.Library), ".")
		signals, libraries = append(signals, handler.Signal), append(libraries, cmp.Or(name, "code that has been unloaded"))
		known := s.owners(run, handler)
		if owners = append(owners, known...); len(known) == 0 {
			unowned = append(unowned, handler)
		}
	}
	found := &offence{
		what:     fmt.Sprintf("had %s taken over by %s", strings.Join(sortedSet(signals), ", "), list(sortedSet(libraries))),
		observed: map[string]any{"signals": sortedSet(signals)},
		certain:  len(owners) > 0 || slices.ContainsFunc(stray, func(handler probe.Handler) bool { return handler.Library == "" }),
	}
	if len(unowned) > 0 {
		remains := func(rerun *mpi.Run) bool {
			return slices.ContainsFunc(rerun.Handlers, func(handler probe.Handler) bool { return slices.Contains(unowned, handler) })
		}
		var err error
		if found.Blame, err = s.site.Blame(ctx, log, run, mpi.Symptom{Shows: remains}); err != nil {
			return nil, err
		}
	}
	if len(owners) > 0 && !slices.ContainsFunc(found.Culprits, func(culprit string) bool { return !run.Accepted(culprit) }) {
		found.Blame, found.owners = mpi.Blame{}, sortedSet(owners)
	}
	return found, nil
}

// owners are the components of the job, and their transports, to which the table gives a handler's library.
func (s *subject) owners(run *mpi.Run, handler probe.Handler) []string {
	var owners []string
	for _, name := range run.Loaded {
		loaded := s.site.Table.Find(name)
		for _, component := range append(s.site.Table.Transports(loaded), loaded) {
			// Only Intel's libfabric has the provider that is built on UCX.
			if startsWithAny(handler.Library, component.Libraries) && (component.Name != "libfabric/mlx" || len(run.Loaded) == 1) {
				owners = append(owners, component.Name)
			}
		}
	}
	return owners
}

func startsWithAny(library string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(filepath.Base(library), prefix) })
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
