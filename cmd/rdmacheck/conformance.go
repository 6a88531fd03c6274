package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"rdmacheck/fixtures/waivers"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
)

// standardFixtures are a real data path, no adapter, and one adapter of each kind
// that components mistake for another. The slowest comes first.
var standardFixtures = []string{
	"soft-roce", "sim:connectx5-ib", "sim:mixed", "sim:infinihost-2x2", "sim:chelsio-iwarp", "sim:none",
}

func newConformanceCommand() *cobra.Command {
	var chosen runFlags
	var dryRun bool
	command := &cobra.Command{
		Use:   "conformance",
		Short: "Run every suite on the hardware that is here, or else on the fixtures",
		Long: `Conformance is run with its machines and waivers chosen for you.

Inside a Slurm allocation it tests the allocated nodes. On a computer with an
RDMA PCI adapter it tests that computer. Anywhere else it tests the stack on
soft-roce and five simulated machines, and, unless --waivers is given, accepts
the known faults of this distribution's own packages.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			chosen.chooseForConformance()
			if dryRun {
				_, err := fmt.Fprintln(command.OutOrStdout(), shellescape.QuoteCommand(chosen.commandLine()))
				return err
			}
			if err := chosen.demandSoftware(command.Context()); err != nil {
				return err
			}
			return chosen.run(command)
		},
	}
	chosen.register(command, nil)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the machines, stack and waivers as a run command, and stop")
	return command
}

func (f *runFlags) chooseForConformance() {
	switch {
	case len(f.on) > 0:
	case os.Getenv("SLURM_JOB_ID") != "":
		f.on = []string{"slurm"}
	case topology.HasPCIAdapter("/"):
		f.on = []string{"host"}
	default:
		f.on = standardFixtures
	}
	if len(f.publish.waivers) == 0 && f.testsHostStackOnFixtures() {
		if name, found := waivers.For(stack.Host()); found {
			f.publish.waivers = []string{name}
		}
	}
}

func (f *runFlags) testsHostStackOnFixtures() bool {
	return f.stack.name == "host" && !slices.ContainsFunc(f.on, func(name string) bool {
		return name == "host" || fleet.Named(name)
	})
}

// demandSoftware keeps a computer with nothing to test from passing on the
// strength of the fixtures' own health.
func (f *runFlags) demandSoftware(ctx context.Context) error {
	if !f.testsHostStackOnFixtures() {
		return nil
	}
	if diagnoseUDAPL(stack.Host()).Ready || diagnoseMPIs(ctx, stack.Host()).Ready {
		return nil
	}
	return untested(errors.New("this computer has neither uDAPL nor an MPI to test; `rdmacheck doctor` says what to install"))
}

func (f *runFlags) commandLine() []string {
	args := []string{"rdmacheck", "run"}
	for _, name := range f.on {
		args = append(args, "--on", name)
	}
	for _, name := range f.publish.waivers {
		args = append(args, "--waivers", name)
	}
	return append(args, f.rerun()...)
}
