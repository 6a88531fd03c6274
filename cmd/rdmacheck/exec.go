package main

import (
	"errors"

	"github.com/spf13/cobra"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/terminal"
)

// The statuses that a shell gives.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
	exitInterrupted   = 130
)

func newExecCommand() *cobra.Command {
	var software stackFlags
	var on string
	command := &cobra.Command{
		Use:     "exec --on MACHINE [--stack STACK] -- COMMAND...",
		Short:   "Run a command on a machine, passing on its input, output and exit status",
		Example: "  rdmacheck exec --on soft-roce -- ibv_devinfo",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("exec needs a command, as in: rdmacheck exec --on soft-roce -- ibv_devinfo")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			return software.withRunner(command.Context(), on, func(node machine.Runner) error {
				return execute(command, node, args)
			})
		},
	}
	software.register(command)
	command.Flags().StringVar(&on, "on", "host", "the `MACHINE` to run it on")
	command.Flags().SetInterspersed(false)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("on", completeMachines))
	return command
}

func execute(command *cobra.Command, node machine.Runner, args []string) error {
	exit, err := terminal.Run(command.Context(), node, machine.Command{
		Args:   args,
		Stdin:  command.InOrStdin(),
		Stdout: command.OutOrStdout(),
		Stderr: command.ErrOrStderr(),
	})
	switch {
	case command.Context().Err() != nil:
		return &exitError{status: exitInterrupted}
	case errors.Is(err, machine.ErrNotFound):
		return &exitError{status: exitNotFound, cause: err}
	case errors.Is(err, machine.ErrNotExecutable):
		return &exitError{status: exitNotExecutable, cause: err}
	case err != nil:
		return untested(err)
	case exit.Code != 0:
		return &exitError{status: exit.Code}
	}
	return nil
}
