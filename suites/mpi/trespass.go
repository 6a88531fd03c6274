package mpi

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

// findTrespass looks for a selected component that made queue pairs on an
// adapter that is foreign to it. Only simulated adapters tell of that.
func (s *subject) findTrespass(ctx context.Context, log *spec.Log, run *mpi.Run) (fault, error) {
	for _, choice := range run.Chosen {
		component := s.site.Table.Find(choice.Component)
		// A log that names the device has been judged already.
		if component.Kind != mpi.Adapter || choice.Device != "" {
			continue
		}
		for _, port := range mpi.Ports(s.site.Hardware) {
			if component.MadeFor(port) || !madeQueues(run, port) {
				continue
			}
			// Another component may have made them, so see whether this one does on its own.
			job := run.Job
			job.Exclude = slices.DeleteFunc(s.site.Optional(run), func(name string) bool { return name == component.Name })
			alone, err := s.site.Run(ctx, log, job)
			if err != nil {
				return fault{}, err
			}
			if alone.Accepted(component.Name) && madeQueues(alone, port) {
				return fault{
					Culprits: []string{component.Name},
					trespass: fmt.Sprintf("%s made queue pairs on an adapter that is not its own: %s", component.Name, component.Obstacle(port, s.site.Hardware)),
				}, nil
			}
		}
	}
	return fault{}, nil
}

func madeQueues(run *mpi.Run, port mpi.Port) bool {
	return slices.ContainsFunc(run.Verbs, func(call machine.VerbsCall) bool {
		return call.Adapter == port.Adapter.Name && strings.HasPrefix(call.Command, "CREATE_QP") && call.Errno == 0
	})
}
