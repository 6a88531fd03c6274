package mpi

import (
	"context"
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
	var signals, libraries, owners, unowned []string
	dangling := false
	for _, handler := range s.stray(run) {
		signals = append(signals, handler.Signal)
		known := s.owners(run, handler)
		if len(known) == 0 {
			// Its file says nothing: another may have been loaded where the handler's own was.
			unowned, dangling = append(unowned, handler.Signal), dangling || handler.Library == ""
			continue
		}
		name, _, _ := strings.Cut(filepath.Base(handler.Library), ".")
		libraries, owners = append(libraries, name), append(owners, known...)
	}
	if len(signals) == 0 {
		return nil, nil
	}
	found := &offence{
		what:     "had its handlers for " + strings.Join(sortedSet(signals), ", ") + " taken over",
		observed: map[string]any{"signals": sortedSet(signals)},
		certain:  len(owners) > 0 || dangling,
	}
	if len(unowned) > 0 {
		remains := func(rerun *mpi.Run) bool {
			return slices.ContainsFunc(s.stray(rerun), func(handler probe.Handler) bool { return slices.Contains(unowned, handler.Signal) })
		}
		var err error
		if found.Blame, err = s.site.Blame(ctx, log, run, mpi.Symptom{Shows: remains}); err != nil {
			return nil, err
		}
	}
	if len(owners) > 0 && !slices.ContainsFunc(found.Culprits, func(culprit string) bool { return !run.Accepted(culprit) }) {
		found.Blame, found.owners = mpi.Blame{}, sortedSet(owners)
		found.what += " by " + list(sortedSet(libraries))
	}
	return found, nil
}

// stray are the handlers that belong neither to the MPI nor to a component in use.
func (s *subject) stray(run *mpi.Run) []probe.Handler {
	return slices.DeleteFunc(slices.Clone(run.Handlers), func(handler probe.Handler) bool {
		return startsWithAny(handler.Library, coreLibraries) || slices.ContainsFunc(s.owners(run, handler), run.Accepted)
	})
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
