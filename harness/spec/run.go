package spec

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"golang.org/x/sync/semaphore"

	"rdmacheck/harness/event"
	"rdmacheck/harness/fleet/facts"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/verdict"
)

// Session is the work of one worker: some suites on one machine.
type Session struct {
	Blueprint machine.Blueprint
	Stack     stack.Stack
	Suites    []Suite
	Options   Options
	Emit      event.Sink
}

// Run starts the machine, runs the specs on it and closes it. Ginkgo allows
// this once in a process. t hears of failed specs.
func (s Session) Run(ctx context.Context, t ginkgo.GinkgoTestingT) (err error) {
	running, err := s.Blueprint.Start(ctx, s.Stack)
	if err != nil {
		return fmt.Errorf("%s did not start: %w", s.Blueprint.Name, err)
	}
	defer func() { err = errors.Join(err, running.Close()) }()

	env, err := s.newEnv(ctx, running)
	if err != nil {
		return err
	}
	s.Emit(event.Event{Started: &event.Started{Fidelity: s.Blueprint.Fidelity, System: describe(ctx, env), Versions: s.Stack.Versions()}})
	if err := s.runSpecs(ctx, t, env); err != nil {
		return err
	}
	env.reportKernelLog(ctx, running)
	return nil
}

func (s Session) newEnv(ctx context.Context, running *machine.Machine) (*Env, error) {
	env := &Env{
		Offers:        running.Offers,
		Node:          running.Nodes[0],
		Stack:         s.Stack,
		Options:       s.Options,
		emit:          s.Emit,
		blueprint:     s.Blueprint,
		slots:         semaphore.NewWeighted(int64(max(1, s.Options.Jobs))),
		evidenceNames: map[string]int{},
	}
	if len(running.Nodes) > 1 {
		env.Peer = running.Nodes[1]
	}
	var err error
	if env.Topology, err = env.Node.Topology(ctx); err != nil {
		return nil, fmt.Errorf("reading the hardware of %s: %w", s.Blueprint.Name, err)
	}
	return env, nil
}

func describe(ctx context.Context, env *Env) report.System {
	system := report.SystemOf(env.Topology)
	if env.blueprint.Fidelity == machine.Real {
		system.Hostname = env.Node.Name()
	}
	if !env.Offers.Isolated {
		system.Facts = facts.Read(ctx, env.Node, env.Topology, env.Stack)
	}
	return system
}

func (s Session) runSpecs(ctx context.Context, t ginkgo.GinkgoTestingT, env *Env) error {
	var cancel context.CancelFunc
	env.ctx, cancel = context.WithCancel(ctx)
	defer env.observing.Wait()
	defer cancel()

	// One suite's trouble is no reason to leave the others unrun.
	var unregistered []error
	for _, suite := range s.Suites {
		if env.Selected(suite.Requirements...) {
			unregistered = append(unregistered, suite.Register(env))
		}
	}
	planned := make([]verdict.Result, len(env.checks))
	for i, check := range env.checks {
		planned[i] = check.result
	}
	s.Emit(event.Event{Planned: planned})

	// Ginkgo sorts the specs of a container by title, so the titles are numbered.
	ginkgo.Describe(s.Blueprint.Name, func() {
		var current *Check
		ginkgo.ReportAfterEach(func(outcome ginkgo.SpecReport) {
			if current != nil && ctx.Err() == nil {
				s.Emit(event.Event{Result: new(current.conclude(outcome))})
			}
			current = nil
		})
		for i, check := range env.checks {
			ginkgo.It(fmt.Sprintf("%07d %s", i+1, check.title()), ginkgo.Label(check.requirement.ID), func() {
				if ctx.Err() != nil {
					ginkgo.Skip("interrupted")
				}
				current = check
				check.body(check)
			})
		}
	})
	config, _ := ginkgo.GinkgoConfiguration()
	config.Timeout = 24 * time.Hour // Probes have deadlines of their own.
	ginkgo.RunSpecs(t, "rdmacheck", config)
	return errors.Join(append(unregistered, context.Cause(ctx))...)
}

func (c *Check) title() string {
	return strings.Join(strings.Fields(c.requirement.ID+" "+c.result.Name+" "+c.result.Case), " ")
}
