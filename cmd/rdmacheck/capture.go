package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/fixtures/profiles/capture"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
)

func newCaptureCommand() *cobra.Command {
	var software stackFlags
	var on string
	var redact bool
	command := &cobra.Command{
		Use:   "capture [--on MACHINE] [--redact]",
		Short: "Print a machine's RDMA hardware as a profile that sim:./FILE.yaml replays",
		Example: `  rdmacheck capture --redact > node.yaml
  rdmacheck exec --on sim:./node.yaml -- ibv_devinfo`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if fleet.Named(on) {
				return software.withNode(command.Context(), on, func(single *fleet.Single) error {
					return untested(printCapture(command, single.Nodes[0], redact))
				})
			}
			return software.withMachine(command.Context(), on, func(running *machine.Machine, _ stack.Stack) error {
				return untested(printCapture(command, running.Nodes[0], redact))
			})
		},
	}
	software.register(command)
	command.Flags().StringVar(&on, "on", "host", "the `MACHINE` to capture")
	command.Flags().BoolVar(&redact, "redact", false, "replace GUIDs, addresses and names")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("on", completeMachines))
	return command
}

// printCapture prints even a profile that cannot be replayed as it is, so that it can be mended.
func printCapture(command *cobra.Command, node machine.Node, redact bool) error {
	profile, err := capture.Node(command.Context(), node)
	if err != nil {
		return err
	}
	if redact {
		capture.Redact(&profile.Topology)
	}
	file, err := profile.Marshal()
	if err != nil {
		return err
	}
	if _, err := command.OutOrStdout().Write(file); err != nil {
		return err
	}
	if _, err := profiles.Parse("output", file); err != nil {
		return fmt.Errorf("edit the profile before you replay it: %w", err)
	}
	return nil
}
