package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
)

type fixFlags struct {
	siteFlags
	write bool
}

func newFixCommand() *cobra.Command {
	var chosen fixFlags
	command := &cobra.Command{
		Use:   "fix [--on MACHINE] [--write] FILE",
		Short: "Repair the mistakes in a dat.conf that have one right answer",
		Long: `fix prints the repaired file, with every comment and untouched line as it was.
If an error remains, it says which on standard error and exits 1.`,
		Example: `  rdmacheck datconf fix pasted.conf > dat.conf
  rdmacheck datconf fix --on host --write /etc/dat.conf`,
		Args: oneDatConf,
		RunE: func(command *cobra.Command, args []string) error { return chosen.fix(command, args[0]) },
	}
	chosen.register(command, "", "also repair what the hardware of `MACHINE` settles")
	command.Flags().BoolVar(&chosen.write, "write", false, "replace FILE, and keep the old one as FILE.bak")
	return command
}

func (f *fixFlags) fix(command *cobra.Command, path string) error {
	content, err := datconf.ReadFile(path)
	if err != nil {
		return err
	}
	return f.withSite(command.Context(), func(site datconf.Site, _ *machine.Machine, _ packageVersions) error {
		repair := lint.Fix(content, site)
		if f.write {
			err = replaceDatConf(command.OutOrStdout(), path, content, repair)
		} else {
			err = printDatConf(command, path, repair)
		}
		if err != nil {
			return untested(err)
		}
		return lintStatus(repair.Remaining, path)
	})
}

func printDatConf(command *cobra.Command, path string, repair lint.Repair) error {
	if _, err := command.OutOrStdout().Write(repair.Content); err != nil {
		return err
	}
	if repair.Remaining.Failed() || term.IsTerminal(int(os.Stderr.Fd())) {
		return repair.WriteText(command.ErrOrStderr(), path)
	}
	return nil
}

func replaceDatConf(stdout io.Writer, path string, old []byte, repair lint.Repair) error {
	if bytes.Equal(old, repair.Content) {
		return repair.WriteText(stdout, path)
	}
	backup, err := datconf.ReplaceFile(path, old, repair.Content)
	if err != nil {
		return &exitError{status: int(report.ExitUsage), cause: fmt.Errorf("%s is unchanged: %w", path, err)}
	}
	if err := repair.WriteText(stdout, path); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "The old file is %s.\n", backup)
	return err
}
