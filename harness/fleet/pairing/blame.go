package pairing

import (
	"maps"
	"strings"

	"rdmacheck/harness/verdict"
)

// The values of "fault" in a failed result's observations.
const (
	FaultNode    = "this node"
	FaultPath    = "the path between the two"
	FaultUnknown = "undetermined"
)

// Results returns a node's verdicts, and whether it met any other node.
func (t *Tournament) Results(name string) (results []verdict.Result, tried bool) {
	n := t.nodes[name]
	if n == nil || len(n.own) == 0 {
		return nil, false
	}
	latest := n.own[len(n.own)-1]
	for _, result := range latest.Results {
		results = append(results, t.judge(n, result, latest.other(name)))
	}
	return results, true
}

// judge weighs a result of the node's latest trial against all the others.
func (t *Tournament) judge(n *node, result verdict.Result, partner string) verdict.Result {
	wanted := checkOf(result)
	if pass, passedWith, found := n.passed(wanted); found {
		if failure, with, found := t.failureOfPath(n, wanted); found {
			return blamed(failure, with, FaultPath, "Each of the two passes with another node, so look at the path between them.")
		}
		if result.Status != verdict.Pass {
			result, partner = pass, passedWith
		}
	}
	if !troubled(result) {
		return withPeer(result, partner)
	}
	if _, sound := t.failures(n, wanted); sound != "" {
		return blamed(result, sound, FaultNode, "This node is at fault: "+sound+" passes with another.")
	}
	return blamed(result, partner, FaultUnknown, "Neither node passed with any other, so either may be at fault, or both.")
}

// failureOfPath finds a failure of a node that has also passed, with a partner that has too.
func (t *Tournament) failureOfPath(n *node, wanted check) (failure verdict.Result, partner string, found bool) {
	for _, trial := range n.trials {
		for _, result := range trial.Results {
			partner := trial.other(n.name)
			if result.Status == verdict.Fail && checkOf(result) == wanted && t.nodes[partner].hasPassed(wanted) {
				return result, partner, true
			}
		}
	}
	return verdict.Result{}, "", false
}

func blamed(result verdict.Result, partner, fault, finding string) verdict.Result {
	result = withPeer(result, partner)
	if result.Status == verdict.Fail {
		result.Observed["fault"] = fault
		result.Message = strings.TrimSuffix(result.Message, ".") + ". " + finding
	}
	return result
}

func withPeer(result verdict.Result, partner string) verdict.Result {
	observed := verdict.Observed{}
	maps.Copy(observed, result.Observed)
	result.Observed, result.Peer = observed, partner
	return result
}
