// Package report holds the results of requirements for one stack on some machines.
package report

import (
	"time"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// Format is the version of report.json that this release writes.
const Format = 1

// Report is the content of report.json.
type Report struct {
	Format    int       `json:"format"`
	Rdmacheck string    `json:"rdmacheck"` // the version that wrote it
	Started   time.Time `json:"started,omitzero"`
	Seconds   float64   `json:"seconds,omitempty"`
	Stack     Stack     `json:"stack"`
	// Interrupted means that the run was stopped before it had finished.
	Interrupted bool `json:"interrupted,omitempty"`
	// Unmet lists the --require patterns that were not met.
	Unmet []Unmet `json:"unmet,omitempty"`
	// UnusedWaivers lists, as FILE:LINE, waivers that concerned no result
	// although their requirement was checked.
	UnusedWaivers []string         `json:"unused_waivers,omitempty"`
	Machines      []Machine        `json:"machines"`
	Cells         []Cell           `json:"cells,omitempty"`
	Results       []verdict.Result `json:"results,omitzero"`
}

// Stack is the software that was tested.
type Stack struct {
	Name string `json:"name"`
	// Versions maps package names to versions. A fleet has them per node.
	Versions map[string]string `json:"versions,omitempty"`
}

// Machine is one value of --on.
type Machine struct {
	Name     string           `json:"name"`
	Fidelity machine.Fidelity `json:"fidelity"`
	System
	// Versions replaces the stack's, in a report merged from runs that differ.
	Versions map[string]string `json:"versions,omitempty"`
	// Nodes is set for a fleet, and System is then empty.
	Nodes []Node `json:"nodes,omitempty"`
}

// Node is one computer of a fleet.
type Node struct {
	Name string `json:"name"`
	System
	Versions map[string]string `json:"versions,omitempty"`
}

// System is what a worker found on its machine.
type System struct {
	// Hostname tells real machines apart when their reports are merged.
	Hostname string   `json:"hostname,omitempty"`
	Kernel   string   `json:"kernel,omitempty"`
	Adapters []string `json:"adapters,omitempty"`
	// SoftwareAdapters are those of Adapters that are soft-RoCE or soft-iWARP.
	SoftwareAdapters []string `json:"software_adapters,omitempty"`
	// Facts are settings that should be equal across a fleet, by name.
	Facts map[string]string `json:"facts,omitempty"`
}

// SystemOf names the kernel and the adapters of some hardware.
func SystemOf(hardware topology.Topology) System {
	system := System{Kernel: hardware.Kernel}
	for _, adapter := range hardware.Adapters {
		system.Adapters = append(system.Adapters, adapter.Name)
		if adapter.IsSoftware() {
			system.SoftwareAdapters = append(system.SoftwareAdapters, adapter.Name)
		}
	}
	return system
}

func (s System) hasHardware() bool { return len(s.Adapters) > len(s.SoftwareAdapters) }

// Unmet is a --require pattern under which nothing was judged on a machine.
type Unmet struct {
	Pattern string `json:"pattern"`
	Machine string `json:"machine"`
	Reason  string `json:"reason"`
}

// Cell is one value in a table that a suite draws up, such as the MPI matrix.
// The table's columns are the machines.
type Cell struct {
	Table   string `json:"table"`
	Row     string `json:"row"`
	Machine string `json:"machine"`
	Node    string `json:"node,omitempty"`
	Value   string `json:"value"`
	Tone    Tone   `json:"tone,omitempty"`
}

// Tone says how to colour a cell.
type Tone string

// The tones. The zero value is neutral.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
)

// Evidence maps the paths in Result.Evidence to their content.
type Evidence map[string][]byte
