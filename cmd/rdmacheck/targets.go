package main

import (
	"slices"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/run"
	"rdmacheck/suites"
)

// resolveTargets turns the values of --on into targets, each one once.
func resolveTargets(names []string, site run.Site, software *stackFlags) ([]run.Target, error) {
	var targets []run.Target
	for i, name := range names {
		if slices.Index(names, name) < i {
			continue
		}
		target, err := resolveTarget(name, site, software)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func resolveTarget(name string, site run.Site, software *stackFlags) (run.Target, error) {
	if !fleet.Named(name) {
		blueprint, err := fixtures.Blueprint(name)
		return run.LocalTarget(blueprint, site), err
	}
	nodes, err := software.newFleet(name)
	if err != nil {
		return run.Target{}, err
	}
	return nodes.Target(fleet.Catalogue{All: suites.Catalogue(), BetweenNodes: suites.BetweenNodes, NeverAlone: suites.NeverAlone}), nil
}

func completeMachines(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, blueprint := range fixtures.Blueprints() {
		names = append(names, cobra.CompletionWithDesc(blueprint.Name, blueprint.Description))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
