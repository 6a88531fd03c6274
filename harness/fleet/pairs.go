package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"rdmacheck/harness/event"
	"rdmacheck/harness/fleet/pairing"
	"rdmacheck/harness/run"
	"rdmacheck/harness/verdict"
)

// betweenNodesCase keeps a pair's results apart from those of a node alone.
const betweenNodesCase = "between nodes"

func (s *survey) checkPairs(ctx context.Context) {
	tournament := pairing.New(s.groups())
	var evidence sync.Map // name to *event.Evidence
	for round := 1; ctx.Err() == nil; round++ {
		pairs := tournament.NextRound()
		if len(pairs) == 0 {
			break
		}
		trials := make([]*pairing.Trial, len(pairs))
		s.each(fmt.Sprintf("pairs of round %d", round), len(pairs), s.settings.Fanout/2, func(i int) {
			if trial := s.tryPair(ctx, pairs[i], &evidence); ctx.Err() == nil {
				trials[i] = &trial
			}
		})
		for _, trial := range trials {
			if trial != nil {
				tournament.Record(*trial)
			}
		}
	}
	for _, name := range s.nodes {
		if _, live := s.links[name]; live {
			s.conclude(name, tournament, &evidence, context.Cause(ctx))
		}
	}
}

// conclude reports what the rounds have shown about one node.
func (s *survey) conclude(name string, tournament *pairing.Tournament, evidence *sync.Map, interrupted error) {
	results, tried := tournament.Results(name)
	lost := tournament.Lost(name)
	switch {
	case lost != nil:
		s.emitFor(name, run.Unavailable(lost))
	case !tried:
		results = s.unpaired(name, interrupted)
	}
	for _, result := range results {
		for _, cited := range result.Evidence {
			if transcript, kept := evidence.Load(cited); kept {
				s.emitFor(name, event.Event{Evidence: transcript.(*event.Evidence)})
			}
		}
		result.Case = strings.TrimPrefix(result.Case+", "+betweenNodesCase, ", ")
		s.emitFor(name, event.Event{Extra: &result})
	}
}

func (s *survey) unpaired(name string, interrupted error) []verdict.Result {
	var results []verdict.Result
	for _, each := range s.betweenNodes {
		result := verdict.New(each, verdict.Subject{Name: "peer"})
		switch {
		case interrupted != nil:
			result.Message = "no peer was tried: " + interrupted.Error()
		case s.links[name] == simulatedLinks:
			result.Status, result.Message = verdict.NotApplicable, "no packet moves between simulated nodes"
		default:
			result.Status = verdict.NotApplicable
			result.Message = "found no other live node with the same active links (" + s.links[name] + ")"
		}
		results = append(results, result)
	}
	return results
}

// tryPair runs one worker, on the first node, with the second as its peer.
func (s *survey) tryPair(ctx context.Context, pair pairing.Pair, evidence *sync.Map) pairing.Trial {
	ctx, cancel := s.withDeadline(ctx)
	defer cancel()
	trial := pairing.Trial{Pair: pair, Lost: map[string]error{}}
	var nodes [2]*member
	var errs [2]error
	var connecting sync.WaitGroup
	for i, name := range pair.Nodes {
		connecting.Go(func() { nodes[i], errs[i] = s.connect(ctx, name) })
	}
	connecting.Wait()

	if errors.Join(errs[:]...) == nil {
		trial.Results = s.launchPair(ctx, nodes[0], nodes[1], evidence)
	}
	var closing sync.WaitGroup
	defer closing.Wait()
	for i, node := range nodes {
		if node != nil {
			errs[i] = node.Lost()
			closing.Go(func() { _ = node.Close() }) // Hanging up says nothing about the results.
		}
		if errs[i] != nil {
			trial.Lost[pair.Nodes[i]] = errs[i]
		}
	}
	return trial
}

func (s *survey) launchPair(ctx context.Context, first, second *member, evidence *sync.Map) []verdict.Result {
	machineName, unplug, err := introduce(ctx, first, second)
	if err != nil {
		return []verdict.Result{*run.Unavailable(err).Extra}
	}
	defer unplug()

	label := first.name + " with " + second.name + " "
	var results []verdict.Result
	request := run.Request{Machine: machineName, Stack: first.software, Options: s.paired}
	s.launch(ctx, first, request, func(happened event.Event) {
		if transcript := happened.Evidence; transcript != nil {
			transcript.Name = label + transcript.Name
			evidence.Store(transcript.Name, transcript)
		}
		if result := resultOf(happened); result != nil {
			for i := range result.Evidence {
				result.Evidence[i] = label + result.Evidence[i]
			}
			results = append(results, *result)
		}
	})
	return results
}
