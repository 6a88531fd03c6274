// Package event defines what a worker tells its coordinator, one JSON object a line.
package event

import (
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// Event has exactly one of its fields set, apart from Node.
type Event struct {
	// Node is set by a fleet, to the node that the event came from.
	Node string `json:"node,omitempty"`

	Started *Started `json:"started,omitempty"`
	// Planned lists the results to come, so that a worker's death loses none.
	Planned  []verdict.Result `json:"planned,omitempty"`
	Evidence *Evidence        `json:"evidence,omitempty"`
	Cell     *report.Cell     `json:"cell,omitempty"`
	// Result is one of the planned results.
	Result *verdict.Result `json:"result,omitempty"`
	// Extra is a result that was not planned.
	Extra *verdict.Result `json:"extra,omitempty"`
	// Stage says how far a fleet has come, for the progress line.
	Stage string `json:"-"`
	// Failure is why the worker cannot go on.
	Failure string `json:"failure,omitempty"`
}

// Started describes a machine that is up.
type Started struct {
	Fidelity machine.Fidelity  `json:"fidelity,omitempty"`
	System   report.System     `json:"system"`
	Versions map[string]string `json:"versions,omitempty"`
}

// Evidence is a transcript, which results refer to by name.
type Evidence struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// Sink receives events. It may be called concurrently.
type Sink func(Event)
