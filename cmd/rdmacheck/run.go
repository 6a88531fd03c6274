package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/mpi"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/run"
	"rdmacheck/harness/spec"
	"rdmacheck/suites"
)

// mostDefaultJobs keeps a run gentle on a large node that others use.
const mostDefaultJobs = 8

type runFlags struct {
	stack     stackFlags
	on        []string
	suites    []string
	only      []string
	require   []string
	datConf   string
	policy    string
	publish   publishFlags
	jobs      int
	intrusive bool
}

func newRunCommand() *cobra.Command {
	var chosen runFlags
	command := &cobra.Command{
		Use:   "run",
		Short: "Check a stack on some machines",
		Example: `  rdmacheck run --on soft-roce --suite dat
  rdmacheck run --on sim:connectx5-ib --on sim:chelsio-iwarp --suite mpi --out report
  rdmacheck run --on 'ssh:n[01-64]' --suite fabric`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return chosen.run(command) },
	}
	chosen.register(command, []string{"host"})
	return command
}

func (f *runFlags) register(command *cobra.Command, defaultMachines []string) {
	f.stack.register(command)
	f.stack.registerSurveyFlags(command)
	f.publish.register(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.on, "on", defaultMachines, "a `MACHINE` to test on; repeatable (see: rdmacheck list machines)")
	flags.StringSliceVar(&f.suites, "suite", nil, "run only the suite `NAME`: "+strings.Join(suites.Names, ", ")+"; repeatable")
	flags.StringArrayVar(&f.only, "only", nil, "run only the requirements whose id matches `GLOB`; repeatable")
	flags.StringArrayVar(&f.require, "require", nil, "exit 3 if nothing that matches `GLOB` applies on a machine; repeatable")
	flags.StringVar(&f.datConf, "dat-conf", "", "test `FILE` in place of the stack's dat.conf and the generated one")
	flags.StringVar(&f.policy, "policy", "", "judge MPI components by the site's policy in `FILE`")
	flags.IntVar(&f.jobs, "jobs", min(2*runtime.NumCPU(), mostDefaultJobs), "work on `N` machines at once, and N probes on each")
	flags.BoolVar(&f.intrusive, "intrusive", false, "also run oversize probes on real machines; a faulty provider may then connect to a wrong address")
	cobra.CheckErr(errors.Join(
		command.RegisterFlagCompletionFunc("on", completeMachines),
		command.RegisterFlagCompletionFunc("suite", cobra.FixedCompletions(suites.Names, cobra.ShellCompDirectiveNoFileComp)),
		command.RegisterFlagCompletionFunc("only", completeRequirements),
		command.RegisterFlagCompletionFunc("require", completeRequirements),
	))
}

func (f *runFlags) run(command *cobra.Command) (err error) {
	options, err := f.options()
	if err != nil {
		return err
	}
	site, err := f.stack.site(command.Context(), f.on)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, untested(site.Close())) }()
	targets, err := resolveTargets(f.on, site, &f.stack)
	if err != nil {
		return err
	}
	publisher, err := f.publish.open()
	if err != nil {
		return err
	}
	defer publisher.close()
	if err := publisher.clear(); err != nil {
		return err
	}

	progress := run.ShowProgress(command.ErrOrStderr(), targets)
	whole, evidence := run.Plan{
		Version:    currentVersion(),
		Stack:      f.stack.name,
		Targets:    targets,
		Options:    options,
		Require:    f.require,
		RerunFlags: f.rerun(),
		Watch:      progress.Watch,
	}.Execute(command.Context())
	progress.Close()
	return publisher.publish(command.OutOrStdout(), whole, evidence)
}

func (f *runFlags) options() (spec.Options, error) {
	options := spec.Options{Suites: f.suites, Only: f.only, Intrusive: f.intrusive, Jobs: f.jobs}
	if f.jobs < 1 {
		return options, fmt.Errorf("--jobs is %d; it must be 1 or more", f.jobs)
	}
	if err := f.validateSelection(options); err != nil {
		return options, err
	}
	var err error
	if options.DatConf, err = readUserFile(f.datConf); err != nil {
		return options, fmt.Errorf("--dat-conf: %w", err)
	}
	if options.DatConf != nil {
		if err := datconf.Validate(options.DatConf.Content); err != nil {
			return options, fmt.Errorf("--dat-conf: %s %w", f.datConf, err)
		}
	}
	if options.Policy, err = readUserFile(f.policy); err != nil {
		return options, fmt.Errorf("--policy: %w", err)
	}
	if options.Policy != nil {
		_, err = mpi.ParsePolicy(options.Policy.Path, options.Policy.Content)
	}
	return options, err
}

func (f *runFlags) validateSelection(options spec.Options) error {
	for _, name := range f.suites {
		if !slices.Contains(suites.Names, name) {
			return fmt.Errorf("unknown suite %q; the suites are %s", name, strings.Join(suites.Names, ", "))
		}
	}
	catalogue := suites.Catalogue()
	if err := options.Only.Validate(catalogue); err != nil {
		return fmt.Errorf("--only %w", err)
	}
	if err := requirement.Globs(f.require).Validate(catalogue); err != nil {
		return fmt.Errorf("--require %w", err)
	}
	if !slices.ContainsFunc(catalogue, options.Selects) {
		return errors.New("--suite and --only have no requirement in common")
	}
	return nil
}

// rerun returns the flags that a result depends on, apart from its machine.
func (f *runFlags) rerun() []string {
	flags := f.stack.rerun()
	if f.datConf != "" {
		flags = append(flags, "--dat-conf", f.datConf)
	}
	if f.policy != "" {
		flags = append(flags, "--policy", f.policy)
	}
	if f.stack.fleet.SSHConfig != "" {
		flags = append(flags, "--ssh-config", f.stack.fleet.SSHConfig)
	}
	if f.intrusive {
		flags = append(flags, "--intrusive")
	}
	return flags
}
