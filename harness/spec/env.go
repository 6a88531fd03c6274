package spec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// slowFactor lengthens deadlines on an emulated processor.
const slowFactor = 5

// Env is a machine that is up, with a stack on it and the user's options.
type Env struct {
	Offers machine.Offers
	// Node is where a check runs unless it needs two.
	Node machine.Node
	// Peer is the node at the other end of the cable, or nil.
	Peer machine.Node
	// Topology is Node's, as it was before any check.
	Topology topology.Topology
	Stack    stack.Stack
	Options  Options

	ctx       context.Context
	emit      event.Sink
	blueprint machine.Blueprint
	checks    []*Check
	slots     *semaphore.Weighted
	observing sync.WaitGroup

	mu             sync.Mutex
	lastStarted    chan struct{} // closed once the newest observation has a slot
	evidenceNames  map[string]int
	kernelWarnings []string
}

// Context is cancelled when the run is interrupted or over.
func (e *Env) Context() context.Context { return e.ctx }

// Selected reports whether the user asked for any of the requirements.
func (e *Env) Selected(requirements ...requirement.Requirement) bool {
	return slices.ContainsFunc(requirements, e.Options.Selects)
}

// Deadline scales a time limit that suits real hardware to this machine.
func (e *Env) Deadline(limit time.Duration) time.Duration {
	if e.Offers.Slow {
		return limit * slowFactor
	}
	return limit
}

// Check registers a spec, if its requirement is selected. Specs run one at a
// time, in this order, so slow work belongs in an Observation.
func (e *Env) Check(checked requirement.Requirement, subject verdict.Subject, body func(c *Check)) {
	if e.Selected(checked) {
		e.checks = append(e.checks, &Check{env: e, requirement: checked, result: verdict.New(checked, subject), body: body})
	}
}

// NotApplicable registers requirements that cannot be checked on a subject, with the reason.
func (e *Env) NotApplicable(subject verdict.Subject, reason string, requirements ...requirement.Requirement) {
	for _, each := range requirements {
		e.Check(each, subject, func(c *Check) { c.NotApplicablef("%s", reason) })
	}
}

// Spare calls use with a new copy of an isolated machine, which it may damage.
func (e *Env) Spare(ctx context.Context, use func(spare *machine.Machine) error) (err error) {
	if !e.Offers.Isolated {
		return errors.New("only an isolated machine has spare copies")
	}
	spare, err := e.blueprint.Start(ctx, e.Stack)
	if err != nil {
		return fmt.Errorf("starting a spare %s: %w", e.blueprint.Name, err)
	}
	defer func() { err = errors.Join(err, spare.Close()) }()
	return errors.Join(use(spare), e.collectKernelWarnings(ctx, spare))
}
