package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures/waivers"
	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/folder"
	"rdmacheck/harness/report/summary"
	"rdmacheck/harness/waiver"
	"rdmacheck/suites"
)

// publishFlags say what becomes of a report.
type publishFlags struct {
	waivers []string
	out     string
	verbose bool
}

func (f *publishFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.waivers, "waivers", nil, "accept the failures listed in `FILE`, or in "+strings.Join(waivers.Names(), ", ")+"; repeatable")
	flags.StringVar(&f.out, "out", "", "write report.json, junit.xml, index.html and the evidence in `DIR`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "print the whole summary, even if it does not fit on the screen")
}

// publisher takes a report through waivers to the screen and the --out folder.
type publisher struct {
	waivers []waiver.Waiver
	folder  *folder.Folder // nil without --out
	verbose bool
	notes   []string // for the end of the summary
}

// open finds any fault in the flags before the work starts.
func (f *publishFlags) open() (*publisher, error) {
	p := &publisher{verbose: f.verbose}
	var err error
	if p.waivers, err = waivers.Load(f.waivers, suites.Catalogue()); err != nil {
		return nil, fmt.Errorf("--waivers: %w", err)
	}
	if f.out != "" {
		if p.folder, err = folder.Open(f.out); err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
	}
	return p, nil
}

// clear removes the last report, which must not pass for that of a run that gets killed.
func (p *publisher) clear() error {
	if p.folder == nil {
		return nil
	}
	return untested(p.folder.Clear())
}

func (p *publisher) close() {
	if p.folder != nil {
		p.folder.Close()
	}
}

// publish returns the report's exit status as an error. The summary is printed
// even when the report cannot be written.
func (p *publisher) publish(stdout io.Writer, whole *report.Report, evidence report.Evidence) error {
	waiver.Apply(whole, p.waivers)
	folded := digest.New(whole, suites.Catalogue())
	options := summary.Options{Screen: summary.ScreenOf(stdout), Verbose: p.verbose, Notes: p.notes}
	var err error
	if p.folder != nil {
		if err = p.folder.Write(folded, evidence); err == nil {
			options.Page = p.folder.Page()
		}
	}
	err = errors.Join(err, summary.Write(stdout, folded, options))
	switch {
	case err == nil:
		return exitWith(folded.Exit)
	case folded.Exit == report.ExitFailed:
		return &exitError{status: int(report.ExitFailed), cause: err}
	default:
		return untested(err)
	}
}
