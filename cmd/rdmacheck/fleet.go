package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
)

// shortestSilence leaves room for a few of a node's heartbeats.
const shortestSilence = 3 * time.Second

// registerFleetFlags adds what every command needs to reach a node.
func (f *stackFlags) registerFleetFlags(command *cobra.Command) {
	f.fleet = fleet.Defaults
	flags := command.Flags()
	flags.StringVar(&f.fleet.SSHConfig, "ssh-config", "", "reach ssh: nodes with the configuration `FILE`, as ssh -F does")
	flags.DurationVar(&f.fleet.Silence, "connect-timeout", f.fleet.Silence, "give up on a node that shows no sign of life for `TIME`")
}

// registerSurveyFlags adds what a run over many nodes needs as well.
func (f *stackFlags) registerSurveyFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.IntVar(&f.fleet.Fanout, "fanout", f.fleet.Fanout, "connect to at most `N` nodes of a fleet at once")
	flags.DurationVar(&f.fleet.Deadline, "node-timeout", f.fleet.Deadline, "give up on a node, or a pair, whose checks take longer than `TIME`")
	flags.BoolVar(&f.fleet.NoPairs, "no-pairs", false, "check each node of a fleet alone, with no traffic between nodes")
}

func (f *stackFlags) newFleet(name string) (*fleet.Fleet, error) {
	if err := validateFleetSettings(f.fleet); err != nil {
		return nil, err
	}
	if f.name != "host" && !strings.HasPrefix(f.name, "prefix:") {
		return nil, fmt.Errorf("real nodes run their own software: with ssh: and slurm, --stack is host or prefix:DIR, not %s", f.name)
	}
	software, err := stack.Parse(f.name)
	if err != nil {
		return nil, err
	}
	return fleet.New(name, software, f.fleet)
}

func validateFleetSettings(settings fleet.Settings) error {
	switch {
	case settings.Fanout < 1, settings.Fanout == 1 && !settings.NoPairs:
		return fmt.Errorf("--fanout is %d; it must be 2 or more, or 1 with --no-pairs", settings.Fanout)
	case settings.Silence < shortestSilence:
		return fmt.Errorf("--connect-timeout is %s; it must be %s or more", settings.Silence, shortestSilence)
	case settings.Deadline <= 0:
		return fmt.Errorf("--node-timeout is %s; it must be more than 0", settings.Deadline)
	case settings.SSHConfig == "":
		return nil
	}
	if _, err := os.Stat(settings.SSHConfig); err != nil {
		return fmt.Errorf("--ssh-config: %w", err)
	}
	return nil
}

// withNode calls use with the one node that a fleet's name stands for.
func (f *stackFlags) withNode(ctx context.Context, name string, use func(*fleet.Single) error) (err error) {
	nodes, err := f.newFleet(name)
	if err != nil {
		return err
	}
	if err := nodes.RequireOneNode(); err != nil {
		return err
	}
	running, err := nodes.Start(ctx)
	if err != nil {
		return untested(fmt.Errorf("cannot reach %s: %w", name, err))
	}
	defer func() { err = errors.Join(err, untested(running.Close())) }()
	return use(running)
}

// describeMachine gives the name and fidelity of any value of --on.
func describeMachine(name string) (machine.Blueprint, error) {
	if fleet.Named(name) {
		return machine.Blueprint{Name: name, Fidelity: machine.Real}, nil
	}
	return fixtures.Blueprint(name)
}
