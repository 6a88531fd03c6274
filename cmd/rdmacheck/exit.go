package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rdmacheck/harness/report"
)

// exitError gives an error its exit status. Any other error from a command is
// bad usage or unreadable input.
type exitError struct {
	status int
	cause  error // nil if there is nothing more to say
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.cause.Error()
}

// exitWith ends a command that has printed all that it has to say.
func exitWith(status report.ExitStatus) error {
	if status == report.ExitPassed {
		return nil
	}
	return &exitError{status: int(status)}
}

// untested marks an error as "could not test". It keeps nil, and an earlier mark.
func untested(err error) error {
	if _, marked := errors.AsType[*exitError](err); marked || err == nil {
		return err
	}
	return &exitError{status: int(report.ExitUntested), cause: err}
}

// exitStatus prints a command's error and returns the status to exit with.
func exitStatus(stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	exit, marked := errors.AsType[*exitError](err)
	if !marked {
		exit = &exitError{status: int(report.ExitUsage), cause: err}
	}
	if exit.cause != nil {
		fmt.Fprintf(stderr, "rdmacheck: %v\n", err)
	}
	return exit.status
}

// explainMisuse makes an unknown flag or subcommand an error that lists the valid ones.
func explainMisuse(command *cobra.Command) {
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return fmt.Errorf("%w; the flags of `%s` are %s", err, command.CommandPath(), strings.Join(names, ", "))
	})
	if !command.Runnable() {
		command.Args = cobra.ArbitraryArgs
		command.RunE = missingSubcommand
	}
	for _, subcommand := range command.Commands() {
		explainMisuse(subcommand)
	}
}

func missingSubcommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		fmt.Fprint(command.ErrOrStderr(), command.UsageString())
		return exitWith(report.ExitUsage)
	}
	var names []string
	for _, subcommand := range command.Commands() {
		if subcommand.IsAvailableCommand() {
			names = append(names, subcommand.Name())
		}
	}
	return fmt.Errorf("unknown command %q; the commands of `%s` are %s", args[0], command.CommandPath(), strings.Join(names, ", "))
}
