package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"rdmacheck/containers"
	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/run"
)

// imageSite opens an image: or debian: stack.
func (f *stackFlags) imageSite(ctx context.Context) (*containers.Site, error) {
	kind, name, _ := strings.Cut(f.name, ":")
	source := containers.Source{Name: f.name, Progress: showStep}
	switch {
	case kind == "debian":
		source.Image = containers.DebianSuite{Name: name, Debs: f.debs}
	case len(f.debs) > 0:
		return nil, errDebWithoutDebian
	default:
		source.Image = containers.Reference(name)
	}
	site, err := source.Open(ctx)
	return site, imageError(err)
}

// preparedImageSite starts what the machines will need, so that an image that
// cannot be used gives one message, and not one for each machine.
func (f *stackFlags) preparedImageSite(ctx context.Context, machines []string) (run.Site, error) {
	var blueprints []machine.Blueprint
	for _, name := range machines {
		if fleet.Named(name) {
			return nil, fmt.Errorf("%s cannot use %s, which exists only here; use a stack that the nodes can read", name, f.name)
		}
		blueprint, err := fixtures.Blueprint(name)
		if err != nil {
			return nil, err
		}
		blueprints = append(blueprints, blueprint)
	}
	site, err := f.imageSite(ctx)
	if err != nil {
		return nil, err
	}
	var preparing errgroup.Group
	for _, blueprint := range blueprints {
		preparing.Go(func() error {
			_, err := site.Prepare(ctx, blueprint)
			return err
		})
	}
	if err := preparing.Wait(); err != nil {
		return nil, imageError(errors.Join(err, site.Close()))
	}
	return site, nil
}

func (f *stackFlags) withRunnerInContainer(ctx context.Context, blueprint machine.Blueprint, use func(machine.Runner) error) (err error) {
	site, err := f.imageSite(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, untested(site.Close())) }()
	placed, err := site.Prepare(ctx, blueprint)
	if err != nil {
		return imageError(err)
	}
	return use(throughExec{Runner: placed.Runner, on: placed.Machine})
}

// throughExec runs each command on a machine that `rdmacheck exec` starts.
type throughExec struct {
	machine.Runner
	on string
}

func (t throughExec) Run(ctx context.Context, command machine.Command) (machine.Exit, error) {
	command.Args = slices.Concat([]string{t.Executable(), "exec", "--on", t.on, "--"}, command.Args)
	return t.Runner.Run(ctx, command)
}

// imageError gives an error its exit status.
func imageError(err error) error {
	if errors.Is(err, containers.ErrBadInput) {
		return err
	}
	return untested(err)
}

func showStep(step string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "%s...\n", step)
	}
}
