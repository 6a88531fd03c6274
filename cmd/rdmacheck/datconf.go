package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/fleet"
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

// packageVersions looks up the versions of a stack's packages.
type packageVersions func() map[string]string

// withSite calls use with the stack and the machine, which is nil without --on.
func (f *siteFlags) withSite(ctx context.Context, use func(datconf.Site, *machine.Machine, packageVersions) error) error {
	useOn := func(running *machine.Machine, libraries *datconf.Libraries, versions packageVersions) error {
		hardware, err := running.Nodes[0].Topology(ctx)
		if err != nil {
			return untested(fmt.Errorf("reading the hardware of %s: %w", f.on, err))
		}
		return use(datconf.Site{Libraries: libraries, Hardware: &hardware}, running, versions)
	}
	switch {
	case f.on == "":
		return f.stack.withStack(ctx, func(software stack.Stack) error {
			return use(datconf.Site{Libraries: datconf.NewLibraries(software)}, nil, software.Versions)
		})
	case fleet.Named(f.on):
		return f.stack.withNode(ctx, f.on, func(node *fleet.Single) error {
			software, err := node.Software(ctx)
			if err != nil {
				return untested(err)
			}
			err = useOn(node.Machine, software.Libraries, func() map[string]string { return software.Versions })
			return cmp.Or(untested(software.Err()), err)
		})
	default:
		return f.stack.withMachine(ctx, f.on, func(running *machine.Machine, software stack.Stack) error {
			return useOn(running, datconf.NewLibraries(software), software.Versions)
		})
	}
}

func oneDatConf(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one file, as in: %s /etc/dat.conf", command.Name(), command.CommandPath())
	}
	return nil
}
