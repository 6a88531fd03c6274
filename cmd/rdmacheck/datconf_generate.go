package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/measure"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
)

type generateFlags struct {
	siteFlags
	options datconf.GenerateOptions
}

func newGenerateCommand() *cobra.Command {
	var chosen generateFlags
	command := &cobra.Command{
		Use:   "generate [--on MACHINE] [--min-private-data N]",
		Short: "Print a dat.conf for a machine's hardware and the stack's providers",
		Example: `  rdmacheck datconf generate > dat.conf
  rdmacheck datconf generate --on soft-roce --min-private-data 64`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return chosen.generate(command) },
	}
	chosen.register(command, "host", "write entries for the hardware of `MACHINE`")
	command.Flags().IntVar(&chosen.options.MinPrivateData, "min-private-data", 0,
		"keep only the providers that carry `N` bytes of private data, measured where the machine can connect")
	return command
}

func (f *generateFlags) generate(command *cobra.Command) error {
	if f.options.MinPrivateData < 0 {
		return fmt.Errorf("--min-private-data is %d; it must be 0 or more", f.options.MinPrivateData)
	}
	if f.on == "" {
		return errors.New("--on needs a machine; `rdmacheck list machines` shows them")
	}
	return f.withSite(command.Context(), func(site datconf.Site, running *machine.Machine, _ packageVersions) (err error) {
		if f.options.MinPrivateData > 0 {
			if f.options.Capacities, err = measure.Capacities(command.Context(), running, site); err != nil {
				return f.explain(err)
			}
		}
		content, err := site.Generate(f.options)
		if err != nil {
			return f.explain(err)
		}
		_, err = command.OutOrStdout().Write(content)
		return untested(err)
	})
}

func (f *generateFlags) explain(err error) error {
	if _, tooLittle := errors.AsType[*datconf.PrivateDataError](err); tooLittle {
		return &exitError{status: int(report.ExitFailed), cause: err}
	}
	if errors.Is(err, datconf.ErrNoAdapter) {
		err = fmt.Errorf("%w; run this on a node that has one, or try --on soft-roce or --on sim:connectx5-ib", err)
	}
	return untested(fmt.Errorf("cannot generate a dat.conf for %s: %w", f.on, err))
}
