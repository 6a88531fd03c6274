package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/merge"
	"rdmacheck/harness/report/plain"
)

// reportGCPercent trades a little time for memory: nearly all that reading a
// report allocates stays in use.
const reportGCPercent = 30

func newReportCommand() *cobra.Command {
	var chosen publishFlags
	command := &cobra.Command{
		Use:   "report DIR...",
		Short: "Show the reports of earlier runs, merged into one",
		Long: `Show the reports of earlier runs, merged into one. Each DIR is a folder written
by --out, or a report.json. The exit status is that of the merged report.`,
		Example: `  rdmacheck report --verbose rdmacheck-report
  rdmacheck report --out cluster nodes/*`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error { return showReports(command, &chosen, paths) },
	}
	chosen.register(command)
	return command
}

func showReports(command *cobra.Command, flags *publishFlags, paths []string) error {
	debug.SetGCPercent(reportGCPercent)
	merged, err := merge.Reports(command.Context(), paths)
	if cause := context.Cause(command.Context()); cause != nil {
		return untested(cause)
	}
	if err != nil {
		return err
	}
	runtime.GC() // The next collection must be paced by the merged report, not by its inputs as well.
	publisher, err := flags.open()
	if err != nil {
		return err
	}
	defer publisher.close()

	var evidence report.Evidence
	if flags.out != "" {
		var leftOut int
		if evidence, leftOut = merged.Evidence(); leftOut > 0 {
			files := plain.Count(leftOut, "evidence file")
			if merged.ReadsFrom(flags.out) {
				return fmt.Errorf("--out %s is also an input, and would lose %s; choose another folder", flags.out, files)
			}
			publisher.notes = append(publisher.notes, files+" of the better results stayed in the original folders.")
		}
	}
	return publisher.publish(command.OutOrStdout(), merged.Report, evidence)
}
