// Package run coordinates workers, one for each machine, and gathers their results.
package run

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/event"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// Plan is a whole run.
type Plan struct {
	Version string // of rdmacheck
	Stack   string // as given to --stack
	Targets []Target
	Options spec.Options
	// Require lists the requirements that must not be wholly inapplicable.
	Require requirement.Globs
	// RerunFlags are the flags that, with --on and --only, repeat a result.
	RerunFlags []string
	// Watch sees every event, with the name of its target. It may be nil.
	Watch func(target string, happened event.Event)
}

// Execute runs Options.Jobs targets at a time. Cancelling ctx keeps the results so far.
func (p Plan) Execute(ctx context.Context) (*report.Report, report.Evidence) {
	started := time.Now()
	collectors := make([]*collector, len(p.Targets))
	var targets errgroup.Group
	targets.SetLimit(max(1, p.Options.Jobs))
	for i, target := range p.Targets {
		collectors[i] = newCollector(target, p.RerunFlags)
		targets.Go(func() error {
			target.Run(ctx, p.Options, func(happened event.Event) {
				collectors[i].add(happened)
				if p.Watch != nil {
					p.Watch(target.Name, happened)
				}
			})
			return nil
		})
	}
	_ = targets.Wait() // Trouble arrives as results.

	whole := &report.Report{
		Format:      report.Format,
		Rdmacheck:   p.Version,
		Started:     started.UTC().Truncate(time.Second),
		Seconds:     time.Since(started).Round(time.Millisecond).Seconds(),
		Stack:       report.Stack{Name: p.Stack},
		Interrupted: ctx.Err() != nil,
	}
	evidence := report.Evidence{}
	for _, collected := range collectors {
		collected.addTo(whole, evidence)
	}
	whole.Unmet = unmet(p.Require, whole)
	return whole, evidence
}
