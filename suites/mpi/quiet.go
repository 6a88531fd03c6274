package mpi

import (
	"context"
	"fmt"
	"slices"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkQuiet(each *config) {
	s.checkManner(each, manner{
		requirement: Quiet,
		applies:     func(run *mpi.Run) bool { return !run.Broke() },
		trace:       s.traceNoise,
		clean:       "the jobs printed nothing",
	})
}

func noisy(run *mpi.Run) bool { return len(run.Output) > 0 }

func (s *subject) traceNoise(ctx context.Context, log *spec.Log, run *mpi.Run) (*offence, error) {
	if !noisy(run) {
		return nil, nil
	}
	symptom := mpi.Symptom{Shows: noisy}
	for _, line := range run.Output {
		symptom.Suspects = append(symptom.Suspects, line.Suspect)
	}
	// What a rank printed may be logging that rdmacheck asked for and does not know.
	if run.Outcome == mpi.Finished && !slices.ContainsFunc(run.Output, func(line mpi.Line) bool { return line.FromLauncher }) {
		job := run.Job
		job.Silent = true
		plain, err := s.site.Run(ctx, log, job)
		if err != nil || !noisy(plain) {
			return nil, err
		}
		plain.Selection = run.Selection
		run = plain
	}
	blame, err := s.site.Blame(ctx, log, run, symptom)
	return &offence{
		Blame: blame,
		what:  fmt.Sprintf("printed %q", run.Quote()),
		// These libraries look at every adapter, whichever transports are left out.
		certain: len(s.ofKind(run.Names(), mpi.Adapter)) == 0 && slices.ContainsFunc([]string{"UCX", "libfabric", "libibverbs", "PSM"}, run.Mentions),
	}, err
}
