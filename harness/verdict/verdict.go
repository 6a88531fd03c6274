// Package verdict defines the result of checking one requirement on one subject.
package verdict

import (
	"cmp"

	"rdmacheck/harness/requirement"
)

// Status is what became of a check.
type Status string

// The statuses of a report.
const (
	Pass           Status = "pass"
	Fail           Status = "fail"
	KnownFail      Status = "known-fail"      // failed, and a waiver accepts it
	UnexpectedPass Status = "unexpected-pass" // passed, though a waiver expects a failure
	NotApplicable  Status = "not-applicable"  // the message gives the reason
	Error          Status = "error"           // rdmacheck could not find out
)

// Statuses lists them all.
var Statuses = []Status{Pass, Fail, KnownFail, UnexpectedPass, NotApplicable, Error}

// NotRun starts the message of a planned check that its machine never reached.
// A machine.available error always comes with it.
const NotRun = "not run: "

// Judged reports whether the requirement was really checked.
func (s Status) Judged() bool {
	return s != NotApplicable && s != Error
}

// GeneratedFile is the File of an entry that rdmacheck generated for the machine.
const GeneratedFile = "generated"

// Subject is what a requirement was checked on.
type Subject struct {
	// Name is a dat.conf entry's ia_name, an MPI, an adapter or a port.
	Name string `json:"subject"`
	// Case tells apart several checks of one requirement on one subject.
	Case string `json:"case,omitempty"`
	// File is the dat.conf that holds the entry: a path, or "generated".
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Observed holds the facts behind a result. Waivers and diff compare them, so
// they must not vary between equal runs: no times, process ids or addresses in memory.
type Observed map[string]any

// Identifying names the observed values that say what was tested rather than how
// it behaved. They are the same before and after a fault is mended.
var Identifying = []string{"provider", "transport", "driver"}

// Waiver is why a failure was accepted.
type Waiver struct {
	Reason string `json:"reason"`
	Bug    string `json:"bug,omitempty"`
	// Source is the FILE:LINE where the waiver is written.
	Source string `json:"source,omitempty"`
}

// Result is one requirement checked on one subject on one machine.
type Result struct {
	Requirement string            `json:"requirement"`
	Level       requirement.Level `json:"level"`
	Machine     string            `json:"machine"`
	Node        string            `json:"node,omitempty"`
	// Peer is the other node, in a fleet's check between nodes.
	Peer string `json:"peer,omitempty"`
	Subject
	Status   Status   `json:"status"`
	Observed Observed `json:"observed,omitempty"`
	Message  string   `json:"message,omitempty"`
	Remedy   string   `json:"remedy,omitempty"`
	Waiver   *Waiver  `json:"waiver,omitempty"`
	// Evidence names files, relative to the report's folder.
	Evidence []string `json:"evidence,omitempty"`
	Rerun    string   `json:"rerun,omitempty"`
}

// New returns a result that is an error until something judges it.
func New(checked requirement.Requirement, subject Subject) Result {
	return Result{Requirement: checked.ID, Level: checked.Level, Subject: subject, Status: Error}
}

// Compare orders results so that equal runs give equal reports.
func Compare(a, b Result) int {
	return cmp.Or(
		cmp.Compare(a.Machine, b.Machine),
		cmp.Compare(a.Node, b.Node),
		cmp.Compare(a.Requirement, b.Requirement),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Case, b.Case),
	)
}
