package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/run"
	"rdmacheck/harness/stack"
)

// stackFlags choose the software under test.
type stackFlags struct {
	name string
}

func (f *stackFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "stack", "host", "the `STACK` under test: host, prefix:DIR, root:DIR, image:REF or debian:SUITE")
}

// rerun returns the flags that choose the same stack again.
func (f *stackFlags) rerun() []string {
	if f.name == "host" {
		return nil
	}
	return []string{"--stack", f.name}
}

func (f *stackFlags) site() (run.Site, error) {
	software, err := stack.Parse(f.name)
	return run.Here{Stack: software}, err
}

// withMachine calls use with one machine that runs the stack. An error from use keeps its exit status.
func (f *stackFlags) withMachine(ctx context.Context, name string, use func(*machine.Machine, stack.Stack) error) (err error) {
	blueprint, err := fixtures.Blueprint(name)
	if err != nil {
		return err
	}
	software, err := stack.Parse(f.name)
	if err != nil {
		return err
	}
	running, err := blueprint.Start(ctx, software)
	if err != nil {
		return untested(fmt.Errorf("%s did not start: %w", name, err))
	}
	defer func() { err = errors.Join(err, untested(running.Close())) }()
	return use(running, software)
}
