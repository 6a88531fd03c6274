package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rdmacheck/containers"
	"rdmacheck/fixtures/sim"
	"rdmacheck/fixtures/vm"
	"rdmacheck/harness/machine"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what this computer can test, and what it lacks",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var diagnoses []machine.Diagnosis
			diagnoses = append(diagnoses, vm.Diagnose()...)
			diagnoses = append(diagnoses, sim.Diagnose(command.Context()))
			diagnoses = append(diagnoses, containers.Diagnose(command.Context())...)
			for _, each := range diagnoses {
				fmt.Fprintln(command.OutOrStdout(), each)
			}
			return nil
		},
	}
}
