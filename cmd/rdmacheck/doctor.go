package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rdmacheck/containers"
	"rdmacheck/fixtures/sim"
	"rdmacheck/fixtures/vm"
	"rdmacheck/harness/datconf"
	"rdmacheck/harness/host"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/mpi"
	"rdmacheck/harness/stack"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what this computer can test, and what it lacks",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			table := newTable(command.OutOrStdout())
			for i, section := range []struct {
				title     string
				diagnoses []machine.Diagnosis
			}{
				{"Software to test (--stack host)", diagnoseSoftware(ctx)},
				{"Machines (--on)", slices.Concat([]machine.Diagnosis{host.Diagnose(), sim.Diagnose(ctx)}, vm.Diagnose())},
				{"Images (--stack image:REF or debian:SUITE)", containers.Diagnose(ctx)},
			} {
				if i > 0 {
					fmt.Fprintln(table)
				}
				fmt.Fprintln(table, section.title)
				for _, each := range section.diagnoses {
					fmt.Fprint(table, diagnosisRows(each))
				}
			}
			return table.Flush()
		},
	}
}

func diagnosisRows(diagnosis machine.Diagnosis) string {
	if diagnosis.Ready {
		return fmt.Sprintf("  ok\t%s\t%s\n", diagnosis.Subject, diagnosis.Detail)
	}
	rows := fmt.Sprintf("  missing\t%s\t%s\n", diagnosis.Subject, diagnosis.Detail)
	if diagnosis.Remedy != "" {
		rows += fmt.Sprintf("\t\t-> %s\n", diagnosis.Remedy)
	}
	return rows
}

func diagnoseSoftware(ctx context.Context) []machine.Diagnosis {
	return []machine.Diagnosis{diagnoseUDAPL(stack.Host()), diagnoseMPIs(ctx, stack.Host())}
}

func diagnoseUDAPL(software stack.Stack) machine.Diagnosis {
	libraries := datconf.NewLibraries(software)
	if !libraries.HasUDAPL() {
		return machine.Diagnosis{Subject: "uDAPL", Detail: "there is no " + datconf.RegistryLibrary, Remedy: "install it (Debian: libdapl2)"}
	}
	found := []string{datconf.RegistryLibrary}
	for _, provider := range libraries.Installed() {
		found = append(found, string(provider.Kind))
	}
	return machine.Diagnosis{Subject: "uDAPL", Ready: true, Detail: strings.Join(found, ", ")}
}

func diagnoseMPIs(ctx context.Context, software stack.Stack) machine.Diagnosis {
	diagnosis := machine.Diagnosis{Subject: "MPI", Detail: "none was found", Remedy: "install one (Debian: openmpi-bin) or load its module"}
	var names []string
	err := withRunningMachine(ctx, host.Blueprint(), software, func(running *machine.Machine) error {
		installations, err := mpi.Find(ctx, software, running.Nodes[0])
		for _, each := range installations {
			names = append(names, each.Name)
		}
		return err
	})
	switch {
	case err != nil:
		diagnosis.Detail = err.Error()
	case len(names) > 0:
		diagnosis.Ready, diagnosis.Detail = true, strings.Join(names, ", ")
	}
	return diagnosis
}
