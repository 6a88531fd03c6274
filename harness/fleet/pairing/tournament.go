// Package pairing decides which nodes are checked together, and which node of a
// failed pair is at fault.
//
// Neighbours meet in the first round. After that, a node whose pair failed meets
// one that has passed the same checks. The rounds do not grow with the fleet.
package pairing

import (
	"slices"

	"rdmacheck/harness/verdict"
)

// MaxRounds bounds a tournament. Two are enough while most nodes are sound.
const MaxRounds = 4

// maxCandidates bounds the search for one node's partner, to keep a round linear.
const maxCandidates = 64

// Pair is two nodes to check together. The worker runs on the first.
type Pair struct {
	Nodes [2]string
	// reference is a node that only serves to test the other, or "".
	reference string
}

func (p Pair) other(name string) string {
	if p.Nodes[0] == name {
		return p.Nodes[1]
	}
	return p.Nodes[0]
}

// Trial is what became of a pair.
type Trial struct {
	Pair
	Results []verdict.Result
	// Lost has the nodes that went away, with the reason. The results then mean nothing.
	Lost map[string]error
}

// check is one requirement on one subject, whichever pair it was tried on.
type check struct {
	requirement string
	subject     verdict.Subject
}

func checkOf(result verdict.Result) check { return check{result.Requirement, result.Subject} }

func troubled(result verdict.Result) bool {
	return result.Status == verdict.Fail || result.Status == verdict.Error
}

type node struct {
	name string
	lost error
	// trials are all that the node took part in, and own those that were about it.
	trials, own []*Trial
}

// passed returns the node's latest pass of a check, and with whom.
func (n *node) passed(wanted check) (result verdict.Result, partner string, found bool) {
	for _, trial := range slices.Backward(n.trials) {
		for _, result := range trial.Results {
			if result.Status == verdict.Pass && checkOf(result) == wanted {
				return result, trial.other(n.name), true
			}
		}
	}
	return verdict.Result{}, "", false
}

func (n *node) hasPassed(wanted check) bool {
	_, _, found := n.passed(wanted)
	return found
}

func (n *node) hasMet(name string) bool {
	return slices.ContainsFunc(n.trials, func(trial *Trial) bool { return trial.other(n.name) == name })
}

// Tournament is the state of the rounds over one fleet.
type Tournament struct {
	groups [][]*node
	nodes  map[string]*node
	rounds int
}

// New starts a tournament in which nodes meet only those of their own group.
func New(groups [][]string) *Tournament {
	t := &Tournament{nodes: map[string]*node{}}
	for _, names := range groups {
		var group []*node
		for _, name := range names {
			t.nodes[name] = &node{name: name}
			group = append(group, t.nodes[name])
		}
		t.groups = append(t.groups, group)
	}
	return t
}

// Record takes in the outcome of a pair.
func (t *Tournament) Record(trial Trial) {
	for _, name := range trial.Nodes {
		n := t.nodes[name]
		if len(trial.Lost) > 0 {
			n.lost = trial.Lost[name]
			continue
		}
		n.trials = append(n.trials, &trial)
		if name != trial.reference {
			n.own = append(n.own, &trial)
		}
	}
}

// Lost returns why a node went away during the rounds, or nil.
func (t *Tournament) Lost(name string) error {
	if n := t.nodes[name]; n != nil {
		return n.lost
	}
	return nil
}

// NextRound returns pairs in which no node stands twice, or none when there is no more to learn.
func (t *Tournament) NextRound() []Pair {
	if t.rounds++; t.rounds > MaxRounds {
		return nil
	}
	var pairs []Pair
	for _, group := range t.groups {
		pairs = append(pairs, t.pairUp(group)...)
	}
	return pairs
}

func (t *Tournament) pairUp(group []*node) []Pair {
	var waiting, settled, unmatched []*node
	for _, n := range group {
		switch {
		case n.lost != nil:
		case len(n.own) == 0 || len(t.doubts(n)) > 0:
			waiting = append(waiting, n)
		default:
			settled = append(settled, n)
		}
	}

	var pairs []Pair
	for _, n := range waiting {
		doubts := t.doubts(n)
		reference := take(&settled, func(other *node) bool { return !n.hasMet(other.name) && other.isSound(doubts) })
		if reference == nil {
			unmatched = append(unmatched, n)
			continue
		}
		pairs = append(pairs, inUsualOrder(n, reference))
	}
	return append(pairs, amongThemselves(unmatched, settled)...)
}

// isSound reports whether a node has passed the checks, or, with none given,
// every check that it has had trouble with.
func (n *node) isSound(checks []check) bool {
	if len(checks) == 0 {
		checks = n.troubles()
	}
	return !slices.ContainsFunc(checks, func(each check) bool { return !n.hasPassed(each) })
}

// amongThemselves pairs nodes for which there is no sound partner. One that has
// met nobody yet takes whoever is free.
func amongThemselves(candidates, settled []*node) []Pair {
	// Where every pair has failed, one change of partners may still turn up a
	// sound pair. A second would only repeat a fault that all nodes share.
	var unmatched []*node
	for _, n := range candidates {
		if len(n.own) < 2 {
			unmatched = append(unmatched, n)
		} else {
			settled = append(settled, n)
		}
	}
	var pairs []Pair
	for len(unmatched) > 0 {
		n := unmatched[0]
		unmatched = unmatched[1:]
		stranger := func(other *node) bool { return !n.hasMet(other.name) }
		if other := take(&unmatched, stranger); other != nil {
			pairs = append(pairs, Pair{Nodes: [2]string{n.name, other.name}})
		} else if len(n.own) == 0 {
			if other := take(&settled, stranger); other != nil {
				pairs = append(pairs, inUsualOrder(n, other))
			}
		}
	}
	return pairs
}

// inUsualOrder keeps a node on the side where it failed, since a fault may lie only in listening.
func inUsualOrder(n, reference *node) Pair {
	if len(n.own) > 0 && n.own[0].Nodes[1] == n.name {
		return Pair{Nodes: [2]string{reference.name, n.name}, reference: reference.name}
	}
	return Pair{Nodes: [2]string{n.name, reference.name}, reference: reference.name}
}

// take removes and returns a suitable node from near the front of a queue, or nil.
func take(queue *[]*node, suits func(*node) bool) *node {
	nodes := *queue
	at := slices.IndexFunc(nodes[:min(len(nodes), maxCandidates)], suits)
	if at < 0 {
		return nil
	}
	taken := nodes[at]
	copy(nodes[1:], nodes[:at])
	*queue = nodes[1:]
	return taken
}

// troubles are the checks that went wrong in the node's latest own trial.
func (n *node) troubles() []check {
	var checks []check
	if len(n.own) == 0 {
		return nil
	}
	for _, result := range n.own[len(n.own)-1].Results {
		if troubled(result) {
			checks = append(checks, checkOf(result))
		}
	}
	return checks
}

// doubts are the troubles that may yet be the node's fault or not.
func (t *Tournament) doubts(n *node) []check {
	return slices.DeleteFunc(n.troubles(), func(each check) bool {
		failed, sound := t.failures(n, each)
		return n.hasPassed(each) || len(failed) > 1 && sound != ""
	})
}

// failures returns the partners with which a check went wrong for a node, and
// the latest of them that has passed it with another.
func (t *Tournament) failures(n *node, wanted check) (partners []string, sound string) {
	for _, trial := range n.own {
		wentWrong := func(result verdict.Result) bool { return troubled(result) && checkOf(result) == wanted }
		if !slices.ContainsFunc(trial.Results, wentWrong) {
			continue
		}
		partner := trial.other(n.name)
		partners = append(partners, partner)
		if t.nodes[partner].hasPassed(wanted) {
			sound = partner
		}
	}
	return partners, sound
}
