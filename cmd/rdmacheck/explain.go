package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rdmacheck/harness/requirement"
	"rdmacheck/suites"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "explain REQUIREMENT",
		Short:             "Say what a requirement demands, where it comes from and how to meet it",
		Example:           "  rdmacheck explain dat.private-data.minimum\n  rdmacheck explain 'mpi.*'",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeRequirements,
		RunE: func(command *cobra.Command, args []string) error {
			return explain(command.OutOrStdout(), args)
		},
	}
}

func explain(stdout io.Writer, patterns requirement.Globs) error {
	catalogue := suites.Catalogue()
	if err := patterns.Validate(catalogue); err != nil {
		return err
	}
	separator := ""
	for _, each := range catalogue {
		if patterns.Match(each.ID) {
			fmt.Fprintf(stdout, "%s%s (%s)\n\n%s\n\nSource: %s\nRemedy: %s\n", separator, each.ID, each.Level, each.Statement, each.Source, each.Remedy)
			separator = "\n"
		}
	}
	return nil
}

func completeRequirements(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	for _, each := range suites.Catalogue() {
		ids = append(ids, cobra.CompletionWithDesc(each.ID, each.Statement))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
