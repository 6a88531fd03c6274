package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/machine"
	"rdmacheck/suites"
)

func newListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:       "list [requirements|machines]",
		Short:     "List the requirements or the machines",
		ValidArgs: []string{"requirements", "machines"},
		Args:      cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 || args[0] == "requirements":
				return listRequirements(command.OutOrStdout(), asJSON)
			case args[0] == "machines":
				return listMachines(command.OutOrStdout(), asJSON)
			default:
				return fmt.Errorf("cannot list %q; list requirements or machines", args[0])
			}
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

func listRequirements(stdout io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(stdout, suites.Catalogue())
	}
	table := newTable(stdout)
	for _, each := range suites.Catalogue() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", each.ID, each.Level, each.Statement)
	}
	return table.Flush()
}

func listMachines(stdout io.Writer, asJSON bool) error {
	machines := append(fixtures.Blueprints(),
		machine.Blueprint{Name: "sim:./FILE.yaml", Fidelity: machine.Simulated, Description: "Your own or a captured profile."},
		machine.Blueprint{Name: "ssh:HOSTLIST", Fidelity: machine.Real, Description: "Nodes reached with your ssh, such as ssh:n[01-64]."},
		machine.Blueprint{Name: "slurm[:HOSTLIST]", Fidelity: machine.Real, Description: "Nodes reached with srun; without a list, the current allocation."},
	)
	if asJSON {
		return printJSON(stdout, machines)
	}
	table := newTable(stdout)
	for _, each := range machines {
		fmt.Fprintf(table, "%s\t%s\t%s\n", each.Name, each.Fidelity, each.Description)
	}
	return table.Flush()
}

func newTable(stdout io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
}

func printJSON(stdout io.Writer, value any) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
