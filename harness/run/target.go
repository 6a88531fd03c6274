package run

import (
	"context"
	"fmt"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
)

// Target is one value of --on: a local machine or a fleet.
type Target struct {
	Name     string
	Fidelity machine.Fidelity
	// Run launches workers and waits for them. It reports trouble as events.
	Run func(ctx context.Context, options spec.Options, emit event.Sink)
}

// Site is where a stack can be worked on: this computer, or a container.
type Site interface {
	Prepare(ctx context.Context, blueprint machine.Blueprint) (Placement, error)
	Close() error
}

// Placement is where rdmacheck must run to start a machine on a stack.
type Placement struct {
	Runner machine.Runner
	// Machine and Stack are as they are named and seen from there.
	Machine string
	Stack   stack.Stack
}

// LocalTarget is a machine that one worker starts at a site.
func LocalTarget(blueprint machine.Blueprint, site Site) Target {
	return Target{
		Name:     blueprint.Name,
		Fidelity: blueprint.Fidelity,
		Run: func(ctx context.Context, options spec.Options, emit event.Sink) {
			placed, err := site.Prepare(ctx, blueprint)
			if err != nil {
				emit(Unavailable(err))
				return
			}
			Launch(ctx, placed.Runner, Request{Machine: placed.Machine, Stack: placed.Stack, Options: options}, emit)
		},
	}
}

// Here is the site of a stack whose files this process can read.
type Here struct{ Stack stack.Stack }

// Prepare implements Site.
func (h Here) Prepare(_ context.Context, blueprint machine.Blueprint) (Placement, error) {
	executable, err := role.Executable()
	if err != nil {
		return Placement{}, fmt.Errorf("finding rdmacheck's own binary: %w", err)
	}
	return Placement{Runner: machine.NewLocal(executable, stack.Host().Env()), Machine: blueprint.Name, Stack: h.Stack}, nil
}

// Close implements Site.
func (Here) Close() error { return nil }
