package mpi

import (
	"context"
	"fmt"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkPrompt(each *config) {
	s.checkManner(each, manner{
		requirement: Prompt,
		applies:     func(run *mpi.Run) bool { return !run.Broke() },
		trace:       s.traceStall,
		clean:       "start-up did not stall",
	})
}

func (s *subject) traceStall(ctx context.Context, log *spec.Log, run *mpi.Run) (*offence, error) {
	if !run.Stalled() {
		return nil, nil
	}
	blame, err := s.site.Blame(ctx, log, run, mpi.Symptom{Shows: (*mpi.Run).Stalled, Suspects: []string{run.StallSuspect}, Stall: true})
	return &offence{Blame: blame, what: fmt.Sprintf("slept for about %.0f s in MPI_Init", run.Stall.Seconds())}, err
}
