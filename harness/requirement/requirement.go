// Package requirement defines the statements that rdmacheck checks.
package requirement

import "strings"

// Level says how much a failure matters.
type Level string

// Only a failed MUST changes the exit status.
const (
	Must   Level = "MUST"
	Should Level = "SHOULD"
)

// Requirement is one checkable statement about a stack or a machine.
type Requirement struct {
	ID        string `json:"id"`
	Level     Level  `json:"level"`
	Statement string `json:"statement"`
	Source    string `json:"source"`
	Remedy    string `json:"remedy"`
}

// Suite is the first part of the id.
func (r Requirement) Suite() string {
	suite, _, _ := strings.Cut(r.ID, ".")
	return suite
}

// MachineAvailable carries the error of a machine or node on which the checks
// could not start or finish. It never passes, since it says nothing of the stack.
var MachineAvailable = Requirement{
	ID:        "machine.available",
	Level:     Must,
	Statement: "The machine starts, and stays up until its checks have finished. Reported only as an error.",
	Source:    "rdmacheck's own rule: what was not run has not passed.",
	Remedy:    "Mend the cause in the message. `rdmacheck doctor` shows what each local machine needs.",
}
