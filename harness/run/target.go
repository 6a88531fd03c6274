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
	// Prepare returns where rdmacheck must run to start a machine on the stack,
	// and the stack as it is seen from there.
	Prepare(ctx context.Context, blueprint machine.Blueprint) (machine.Runner, stack.Stack, error)
	Close() error
}

// LocalTarget is a machine that one worker starts at a site.
func LocalTarget(blueprint machine.Blueprint, site Site) Target {
	return Target{
		Name:     blueprint.Name,
		Fidelity: blueprint.Fidelity,
		Run: func(ctx context.Context, options spec.Options, emit event.Sink) {
			runner, software, err := site.Prepare(ctx, blueprint)
			if err != nil {
				emit(Unavailable(err))
				return
			}
			Launch(ctx, runner, Request{Machine: blueprint.Name, Stack: software, Options: options}, emit)
		},
	}
}

// Here is the site of a stack whose files this process can read.
type Here struct{ Stack stack.Stack }

// Prepare implements Site.
func (h Here) Prepare(context.Context, machine.Blueprint) (machine.Runner, stack.Stack, error) {
	executable, err := role.Executable()
	if err != nil {
		return nil, stack.Stack{}, fmt.Errorf("finding rdmacheck's own binary: %w", err)
	}
	return machine.NewLocal(executable, stack.Host().Env()), h.Stack, nil
}

// Close implements Site.
func (Here) Close() error { return nil }
