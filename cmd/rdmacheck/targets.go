package main

import (
	"slices"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/run"
)

// resolveTargets turns the values of --on into targets, each one once.
func resolveTargets(names []string, site run.Site) ([]run.Target, error) {
	var targets []run.Target
	for i, name := range names {
		if slices.Index(names, name) < i {
			continue
		}
		blueprint, err := fixtures.Blueprint(name)
		if err != nil {
			return nil, err
		}
		targets = append(targets, run.LocalTarget(blueprint, site))
	}
	return targets, nil
}

func completeMachines(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, blueprint := range fixtures.Blueprints() {
		names = append(names, cobra.CompletionWithDesc(blueprint.Name, blueprint.Description))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
