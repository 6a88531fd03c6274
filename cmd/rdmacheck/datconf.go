package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
)

func newDatconfCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "datconf",
		Short: "Lint, generate and fix dat.conf, the static DAT registry",
	}
	command.AddCommand(newLintCommand(), newGenerateCommand(), newFixCommand())
	return command
}

// siteFlags say where a dat.conf is to be used.
type siteFlags struct {
	stack stackFlags
	on    string
}

func (f *siteFlags) register(command *cobra.Command, defaultMachine, usage string) {
	f.stack.register(command)
	command.Flags().StringVar(&f.on, "on", defaultMachine, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("on", completeMachines))
}

// withSite calls use with the stack and the machine, which is nil without --on.
func (f *siteFlags) withSite(ctx context.Context, use func(datconf.Site, *machine.Machine, stack.Stack) error) error {
	if f.on == "" {
		return f.stack.withStack(ctx, func(software stack.Stack) error {
			return use(datconf.Site{Libraries: datconf.NewLibraries(software)}, nil, software)
		})
	}
	return f.stack.withMachine(ctx, f.on, func(running *machine.Machine, software stack.Stack) error {
		hardware, err := running.Nodes[0].Topology(ctx)
		if err != nil {
			return untested(fmt.Errorf("reading the hardware of %s: %w", f.on, err))
		}
		return use(datconf.Site{Libraries: datconf.NewLibraries(software), Hardware: &hardware}, running, software)
	})
}

func oneDatConf(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one file, as in: %s /etc/dat.conf", command.Name(), command.CommandPath())
	}
	return nil
}
