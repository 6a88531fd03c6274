// Package dat observes what libdat2 and its providers do. It judges nothing.
//
// A Scenario is a short DAT program that returns what it saw. A Prober runs
// scenarios one after another in a throw-away process, and starts another when
// the library crashes or hangs. Given two nodes, it puts the two ends of each
// connection in a process on each.
package dat

import (
	"encoding/json"
	"fmt"
	"net/netip"

	"rdmacheck/harness/probe/dat/libdat"
)

// ScenarioVariable names the running scenario in the library's environment, for
// the sake of debuggers and of wrappers around the library.
const ScenarioVariable = "RDMACHECK_DAT_SCENARIO"

// Entry is the dat.conf entry that a scenario opens.
type Entry struct {
	libdat.Key
	Library string
}

// Job holds a scenario's parameters. Most need only the entry.
type Job struct {
	Entry   Entry
	Size    int          `json:",omitempty"` // of private data
	Devices []string     `json:",omitempty"` // the device nodes of the entry's adapter
	Netdev  string       `json:",omitempty"` // the interface that a fault strikes
	Address netip.Prefix `json:",omitzero"`  // its address
}

// Traits say what a scenario needs and does.
type Traits uint

// The traits.
const (
	// Connects marks a scenario with an active and a passive side.
	Connects Traits = 1 << iota
	// Spoils marks one after which the process is fit for nothing.
	Spoils
	// Apart marks one that uses up its passive side, which so needs a process even on one node.
	Apart
	// Alone marks one that needs a process in which nothing has been opened.
	Alone
)

// Scenario is a DAT program that observes a T.
type Scenario[T any] struct {
	Name   string
	Traits Traits
}

var programs = map[string]func(*session) any{}

func define[T any](name string, traits Traits, program func(*session) T) Scenario[T] {
	programs[name] = func(s *session) any { return program(s) }
	return Scenario[T]{Name: name, Traits: traits}
}

// TroubleKind is how a library kept a scenario from its end.
type TroubleKind string

// The kinds of trouble.
const (
	Crashed TroubleKind = "crashed"
	Hung    TroubleKind = "hung"
	Blocked TroubleKind = "blocked" // a step that the scenario builds on failed
)

// Trouble is why a scenario has nothing to show. It is the library's doing.
type Trouble struct {
	Kind   TroubleKind
	Detail string // a clause, such as "crashed with SIGSEGV in dat_ep_connect"
}

// Outcome is what became of a scenario.
type Outcome[T any] struct {
	Seen    T
	Trouble *Trouble
	// Transcript has the observation and what the library printed meanwhile.
	Transcript string
}

// Run plays the scenario. An error is rdmacheck's or the machine's, never the library's.
func (s Scenario[T]) Run(prober *Prober, job Job) (Outcome[T], error) {
	answer, transcript, err := prober.run(order{Scenario: s.Name, Job: job}, s.Traits)
	outcome := Outcome[T]{Trouble: answer.Trouble, Transcript: transcript}
	if err == nil && answer.Trouble == nil {
		err = json.Unmarshal(answer.Seen, &outcome.Seen)
	}
	if err != nil {
		return outcome, fmt.Errorf("running the DAT scenario %s: %w", s.Name, err)
	}
	return outcome, nil
}
