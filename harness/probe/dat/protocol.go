package dat

import (
	"encoding/json"

	"rdmacheck/harness/probe/dat/libdat"
)

// A probe process says hello with an empty reply, and then answers each order
// with one reply. Both are lines of JSON.

// order asks for a whole scenario, or else for one call of a C function.
type order struct {
	Scenario string       `json:"scenario,omitempty"`
	Job      Job          `json:"job,omitzero"`
	Function string       `json:"function,omitempty"`
	Args     []libdat.Arg `json:"args,omitempty"`
	// Trace has each DAT call announced on standard error, which is too slow to do always.
	Trace bool `json:"trace,omitempty"`
}

type reply struct {
	Seen    json.RawMessage `json:"seen,omitempty"`
	Result  uint64          `json:"result,omitempty"`
	Args    []libdat.Arg    `json:"args,omitempty"` // as the function left them
	Trouble *Trouble        `json:"trouble,omitempty"`
	Fault   string          `json:"fault,omitempty"` // an error of rdmacheck's own
}

// tracePrefix starts the line that announces a call.
const tracePrefix = "rdmacheck calls "
