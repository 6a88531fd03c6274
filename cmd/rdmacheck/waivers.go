package main

import (
	"strings"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures/waivers"
	"rdmacheck/harness/report/merge"
	"rdmacheck/harness/waiver"
)

func newWaiversCommand() *cobra.Command {
	command := &cobra.Command{Use: "waivers", Short: "Draft a waiver file, or print a built-in one"}
	command.AddCommand(newDraftCommand(), newShowWaiversCommand())
	return command
}

func newDraftCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:   "draft DIR...",
		Short: "Print waivers for the failures in a report, with the reasons left to fill in",
		Long: `Print waivers for the failures in a report, with the reasons left to fill in.
Each DIR is a folder written by --out, or a report.json. Failures that already
have a waiver are left out, and errors cannot be waived.`,
		Example: "  rdmacheck waivers draft rdmacheck-report >waivers.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			merged, err := merge.Reports(command.Context(), paths)
			if err != nil {
				return err
			}
			return untested(waiver.Draft(command.OutOrStdout(), merged.Report, reason))
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "give every waiver the reason `TEXT`")
	return command
}

func newShowWaiversCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "show NAME",
		Short:     "Print a built-in waiver file: " + strings.Join(waivers.Names(), ", "),
		Args:      cobra.ExactArgs(1),
		ValidArgs: waivers.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := waivers.Text(args[0])
			if err != nil {
				return err
			}
			_, err = command.OutOrStdout().Write(text)
			return untested(err)
		},
	}
}
