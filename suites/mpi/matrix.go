package mpi

import (
	"slices"
	"strings"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/report"
	"rdmacheck/harness/spec"
)

// matrixTitle names the report's table: components down, machines across.
const matrixTitle = "MPI components"

// state is what a component did on a machine. A later state outweighs an earlier one.
type state int

const (
	declined state = iota
	idle
	unsimulated
	selected
	misselected
	broken
)

var cells = map[state]struct {
	text string
	tone report.Tone
}{
	declined:    {"declined", ""},
	idle:        {"idle", ""},
	unsimulated: {"not simulated", ""},
	selected:    {"selected", report.Good},
	misselected: {"selected wrongly", report.Bad},
	broken:      {"broke", report.Bad},
}

// tabulate fills in this machine's column from all the placements of a config.
func (s *subject) tabulate(c *spec.Check, each *config) {
	states := map[string]state{}
	mark := func(reached state, components ...string) {
		for _, component := range components {
			states[component] = max(states[component], reached)
		}
	}
	for _, placed := range each.scenarios {
		run, runErr := placed.run.Value()
		found, faultErr := placed.fault.Value()
		if runErr != nil || faultErr != nil || notUnderstood(run) != nil {
			continue // Its checks report the error.
		}
		if run.Complete {
			mark(declined, s.site.Optional(run)...)
		}
		mark(idle, slices.DeleteFunc(slices.Clone(run.Idle), func(name string) bool { return s.site.Table.Find(name).Kind == mpi.Software })...)
		mark(selected, run.Names()...)
		claimers, _ := s.falseClaims(run.Selection)
		mark(misselected, claimers...)
		if found.excuse != "" {
			mark(unsimulated, found.Culprits...)
		} else {
			mark(broken, found.Culprits...)
		}
	}
	for component, reached := range states {
		row := strings.Join([]string{s.installed.Name, each.name, component}, ", ")
		c.Tabulate(matrixTitle, row, cells[reached].text, cells[reached].tone)
	}
}
