package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/diff"
)

func newDiffCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say whether a report is worse than an earlier one",
		Long: `Say whether a report is worse than an earlier one. OLD and NEW are folders
written by --out, or report.json files.

Exit status:
  0  NEW is no worse
  1  a MUST newly fails, a limit shrank, or a result that passed is no longer tested
  3  cannot tell: NEW was interrupted or has new errors, or nothing is common to both`,
		Example: `  rdmacheck diff last-release candidate
  rdmacheck diff --format markdown last-release candidate >comment.md`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, paths []string) error {
			return compareReports(command.OutOrStdout(), format, paths[0], paths[1])
		},
	}
	command.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, markdown or json")
	formats := cobra.FixedCompletions([]string{"text", "markdown", "json"}, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", formats))
	return command
}

func compareReports(stdout io.Writer, format, oldPath, newPath string) error {
	write, known := map[string]func(*diff.Diff, io.Writer) error{
		"text":     (*diff.Diff).WriteText,
		"markdown": (*diff.Diff).WriteMarkdown,
		"json":     (*diff.Diff).WriteJSON,
	}[format]
	if !known {
		return fmt.Errorf("unknown format %q; the formats are text, markdown, json", format)
	}

	debug.SetGCPercent(reportGCPercent)
	var earlier, later *report.Report
	var readers errgroup.Group
	readers.Go(func() (err error) { earlier, err = report.Read(oldPath); return err })
	readers.Go(func() (err error) { later, err = report.Read(newPath); return err })
	if err := readers.Wait(); err != nil {
		return err
	}
	changes := diff.Compare(earlier, later)
	if err := write(changes, stdout); err != nil {
		return untested(err)
	}
	return exitWith(changes.ExitStatus())
}
