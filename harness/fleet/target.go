package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/event"
	"rdmacheck/harness/fleet/facts"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/run"
	"rdmacheck/harness/spec"
)

// Catalogue says which requirements are checked where.
type Catalogue struct {
	All []requirement.Requirement
	// BetweenNodes are checked on pairs.
	BetweenNodes requirement.Globs
	// NeverAlone are those of BetweenNodes that mean nothing on one node.
	NeverAlone requirement.Globs
}

// Target makes the fleet one machine of a run.
func (f *Fleet) Target(catalogue Catalogue) run.Target {
	return run.Target{
		Name:     f.name,
		Fidelity: machine.Real,
		Run: func(ctx context.Context, options spec.Options, emit event.Sink) {
			if err := f.checkEngine(); err != nil {
				emit(run.Unavailable(err))
				return
			}
			f.newSurvey(catalogue, options, emit).run(ctx)
		},
	}
}

// survey is one run over a fleet.
type survey struct {
	*Fleet
	emit event.Sink
	// alone and paired are the user's options, narrowed to each kind of worker.
	alone, paired spec.Options
	// betweenNodes is what pairs are to check.
	betweenNodes []requirement.Requirement

	mu sync.Mutex
	// links has the kinds of active link of each node that came through its own checks.
	links map[string]string
}

func (f *Fleet) newSurvey(catalogue Catalogue, options spec.Options, emit event.Sink) *survey {
	s := &survey{Fleet: f, emit: emit, alone: options, paired: options, links: map[string]string{}}
	// An empty list would select everything.
	s.alone.Only = requirement.Globs{requirement.MachineAvailable.ID}
	s.paired.Only = nil
	for _, each := range catalogue.All {
		if !options.Selects(each) {
			continue
		}
		if !catalogue.NeverAlone.Match(each.ID) {
			s.alone.Only = append(s.alone.Only, each.ID)
		}
		if catalogue.BetweenNodes.Match(each.ID) && !f.settings.NoPairs {
			s.paired.Only = append(s.paired.Only, each.ID)
			s.betweenNodes = append(s.betweenNodes, each)
		}
	}
	return s
}

func (s *survey) run(ctx context.Context) {
	s.each("nodes", len(s.nodes), s.settings.Fanout, func(i int) { s.checkAlone(ctx, s.nodes[i]) })
	if len(s.betweenNodes) > 0 && ctx.Err() == nil {
		s.checkPairs(ctx)
	}
}

// each calls work for the numbers below count, limit at a time, and shows how far it has come.
func (s *survey) each(what string, count, limit int, work func(i int)) {
	var mu sync.Mutex
	done := 0
	advance := func(by int) {
		mu.Lock()
		defer mu.Unlock()
		done += by
		s.emit(event.Event{Stage: fmt.Sprintf("%d of %d %s done", done, count, what)})
	}
	advance(0)
	var workers errgroup.Group
	workers.SetLimit(max(1, limit))
	for i := range count {
		workers.Go(func() error {
			work(i)
			advance(1)
			return nil
		})
	}
	_ = workers.Wait() // Trouble arrives as results.
}

func (s *survey) checkAlone(ctx context.Context, name string) {
	ctx, cancel := s.withDeadline(ctx)
	defer cancel()
	node, software, err := s.openWorkplace(ctx, name)
	if err != nil {
		s.emitFor(name, run.Unavailable(err))
		return
	}
	defer node.Close()

	request := run.Request{Machine: "host", Stack: software, Options: s.alone}
	s.launch(ctx, node, request, func(happened event.Event) {
		s.noteLinks(name, happened)
		s.emitFor(name, happened)
	})
}

// simulatedLinks marks a node that is itself a simulated machine, and can reach no other.
const simulatedLinks = "simulated"

func (s *survey) noteLinks(name string, happened event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case happened.Started != nil && happened.Started.Fidelity == machine.Simulated:
		s.links[name] = simulatedLinks
	case happened.Started != nil:
		s.links[name] = happened.Started.System.Facts[facts.ActiveLinks]
	case isUnavailable(happened):
		delete(s.links, name)
	}
}

func isUnavailable(happened event.Event) bool {
	return happened.Extra != nil && happened.Extra.Requirement == requirement.MachineAvailable.ID
}

func (s *survey) emitFor(node string, happened event.Event) {
	happened.Node = node
	s.emit(happened)
}

// groups sorts the live nodes by their kinds of active link, since only like can talk to like.
func (s *survey) groups() [][]string {
	var kinds []string
	var groups [][]string
	for _, name := range s.nodes {
		kind, live := s.links[name]
		if !live || kind == simulatedLinks {
			continue
		}
		if !slices.Contains(kinds, kind) {
			kinds, groups = append(kinds, kind), append(groups, nil)
		}
		at := slices.Index(kinds, kind)
		groups[at] = append(groups[at], name)
	}
	return groups
}
