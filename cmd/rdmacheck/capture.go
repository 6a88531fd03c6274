package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/fixtures/profiles/capture"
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
			return software.withMachine(command.Context(), on, func(running *machine.Machine, _ stack.Stack) error {
				profile, err := capture.Node(command.Context(), running.Nodes[0])
				if err != nil {
					return untested(err)
				}
				if redact {
					capture.Redact(&profile.Topology)
				}
				return untested(printProfile(command, profile))
			})
		},
	}
	software.register(command)
	command.Flags().StringVar(&on, "on", "host", "the `MACHINE` to capture")
	command.Flags().BoolVar(&redact, "redact", false, "replace GUIDs, addresses and names")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("on", completeMachines))
	return command
}

// printProfile prints even a profile that cannot be replayed as it is, so that it can be mended.
func printProfile(command *cobra.Command, profile profiles.Profile) error {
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
