package mpi

import (
	"context"

	"rdmacheck/harness/mpi"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkForks(each *config) {
	if reason := s.cannotPlace(mpi.OneProcess); reason != "" {
		s.env.NotApplicable(s.named(each.name), reason, Forks)
		return
	}
	s.checkManner(each, manner{
		requirement: Forks,
		applies:     func(run *mpi.Run) bool { return run.Placement == mpi.OneProcess && run.Reached >= probe.Exchanged },
		trace:       s.traceFork,
		clean:       "a rank forked, and both processes went on",
	})
}

func (s *subject) traceFork(ctx context.Context, log *spec.Log, run *mpi.Run) (*offence, error) {
	if !brokeInFork(run) {
		return nil, nil
	}
	blame, err := s.site.Blame(ctx, log, run, mpi.Symptom{Shows: brokeInFork})
	return &offence{Blame: blame, what: run.Problem, certain: true}, err
}
