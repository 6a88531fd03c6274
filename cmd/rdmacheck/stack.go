package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rdmacheck/containers"
	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/run"
	"rdmacheck/harness/stack"
)

// stackFlags choose the software under test.
type stackFlags struct {
	name string
	// fleet says how to reach real nodes, which have stacks of their own.
	fleet fleet.Settings
	debs  []string
}

func (f *stackFlags) register(command *cobra.Command) {
	f.registerFleetFlags(command)
	command.Flags().StringVar(&f.name, "stack", "host", "the `STACK` under test: host, prefix:DIR, root:DIR, image:REF or debian:SUITE")
	command.Flags().StringArrayVar(&f.debs, "deb", nil, "install the package `FILE`, or a folder's packages, in debian:SUITE; repeatable")
	cobra.CheckErr(errors.Join(
		command.RegisterFlagCompletionFunc("stack", cobra.FixedCompletions(
			[]string{"host", "prefix:", "root:", "image:", "debian:"}, cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp)),
		command.MarkFlagFilename("deb", "deb"),
	))
}

// rerun returns the flags that choose the same stack again.
func (f *stackFlags) rerun() []string {
	if f.name == "host" {
		return nil
	}
	flags := []string{"--stack", f.name}
	for _, deb := range f.debs {
		flags = append(flags, "--deb", deb)
	}
	return flags
}

func (f *stackFlags) isImage() bool {
	return strings.HasPrefix(f.name, "image:") || strings.HasPrefix(f.name, "debian:")
}

var errDebWithoutDebian = errors.New("--deb needs --stack debian:SUITE to install the packages in")

// local resolves a stack that is not an image.
func (f *stackFlags) local() (stack.Stack, error) {
	if len(f.debs) > 0 {
		return stack.Stack{}, errDebWithoutDebian
	}
	return stack.Parse(f.name)
}

// site returns the stack, ready for the named machines.
func (f *stackFlags) site(ctx context.Context, machines []string) (run.Site, error) {
	if f.isImage() {
		return f.preparedImageSite(ctx, machines)
	}
	software, err := f.local()
	return run.Here{Stack: software}, err
}

// withStack calls use with the stack as files that this process can read.
func (f *stackFlags) withStack(ctx context.Context, use func(stack.Stack) error) (err error) {
	if !f.isImage() {
		software, err := f.local()
		if err != nil {
			return err
		}
		return use(software)
	}
	site, err := f.imageSite(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, untested(site.Close())) }()
	software, err := site.Files(ctx)
	if err != nil {
		return imageError(err)
	}
	return use(software)
}

// withMachine calls use with one machine that runs the stack. An error from use keeps its exit status.
// A node of a fleet comes with the zero Stack, since its files are not here.
func (f *stackFlags) withMachine(ctx context.Context, name string, use func(*machine.Machine, stack.Stack) error) error {
	if fleet.Named(name) {
		return f.withNode(ctx, name, func(node *fleet.Single) error { return use(node.Machine, stack.Stack{}) })
	}
	blueprint, err := fixtures.Blueprint(name)
	if err != nil {
		return err
	}
	return f.withStack(ctx, func(software stack.Stack) error {
		return withRunningMachine(ctx, blueprint, software, func(running *machine.Machine) error { return use(running, software) })
	})
}

func withRunningMachine(ctx context.Context, blueprint machine.Blueprint, software stack.Stack, use func(*machine.Machine) error) (err error) {
	running, err := blueprint.Start(ctx, software)
	if err != nil {
		return untested(fmt.Errorf("%s did not start: %w", blueprint.Name, err))
	}
	defer func() { err = errors.Join(err, untested(running.Close())) }()
	return use(running)
}

// withRunner calls use with the place where a run's probes would run.
func (f *stackFlags) withRunner(ctx context.Context, name string, use func(machine.Runner) error) error {
	if f.isImage() {
		if blueprint, err := fixtures.Blueprint(name); err == nil && containers.RunsInside(blueprint) {
			return f.withRunnerInContainer(ctx, blueprint, use)
		}
	}
	return f.withMachine(ctx, name, func(running *machine.Machine, _ stack.Stack) error { return use(running.Nodes[0]) })
}
