package main

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
)

type lintFlags struct {
	siteFlags
	asJSON bool
}

func newLintCommand() *cobra.Command {
	var chosen lintFlags
	command := &cobra.Command{
		Use:   "lint [--on MACHINE] [--json] FILE",
		Short: "Say what libdat2 will make of a dat.conf, and how to correct it",
		Long: `lint judges a dat.conf and the stack's libraries. With --on it also judges the
file against that machine's hardware. It loads no provider and resolves no name.`,
		Example: `  rdmacheck datconf lint /etc/dat.conf
  rdmacheck datconf lint --on host /etc/dat.conf`,
		Args: oneDatConf,
		RunE: func(command *cobra.Command, args []string) error { return chosen.lint(command, args[0]) },
	}
	chosen.register(command, "", "also judge the file against the hardware of `MACHINE`")
	command.Flags().BoolVar(&chosen.asJSON, "json", false, "print a report.json")
	return command
}

func (f *lintFlags) lint(command *cobra.Command, path string) error {
	content, err := datconf.ReadFile(path)
	if err != nil {
		return err
	}
	blueprint, err := describeMachine(cmp.Or(f.on, "host"))
	if err != nil {
		return err
	}
	return f.withSite(command.Context(), func(site datconf.Site, _ *machine.Machine, versions packageVersions) error {
		linted := lint.Lint(content, site)
		if f.asJSON {
			err = f.report(linted, path, blueprint, site, versions).WriteJSON(command.OutOrStdout())
		} else {
			err = linted.WriteText(command.OutOrStdout(), path, fmt.Sprintf("%s (%s)", blueprint.Name, blueprint.Fidelity))
		}
		if err != nil {
			return untested(err)
		}
		return lintStatus(linted, path)
	})
}

func lintStatus(linted *lint.Report, path string) error {
	switch {
	case linted.Failed():
		return exitWith(report.ExitFailed)
	case linted.Entries == 0:
		return untested(fmt.Errorf("%s has no entries; `rdmacheck datconf generate` writes them", path))
	default:
		return nil
	}
}

func (f *lintFlags) report(linted *lint.Report, path string, blueprint machine.Blueprint, site datconf.Site, versions packageVersions) *report.Report {
	judged := report.Machine{Name: blueprint.Name, Fidelity: blueprint.Fidelity}
	rerun := slices.Concat([]string{"rdmacheck", "datconf", "lint"}, f.stack.rerun())
	if site.Hardware != nil {
		rerun = append(rerun, "--on", f.on)
		judged.System = report.SystemOf(*site.Hardware)
	}
	rerunLine := shellescape.QuoteCommand(append(rerun, path))
	results := linted.Results(path)
	for i := range results {
		results[i].Machine, results[i].Rerun = judged.Name, rerunLine
	}
	return &report.Report{
		Format:    report.Format,
		Rdmacheck: currentVersion(),
		Stack:     report.Stack{Name: f.stack.name, Versions: versions()},
		Machines:  []report.Machine{judged},
		Results:   results,
	}
}
