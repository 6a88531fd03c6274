package pairing_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/pairing"
	"rdmacheck/harness/verdict"
)

// world says what happens when nodes, numbered from 1, meet.
type world struct {
	nodes int
	fails func(first, second int) bool
	dies  int
}

func broken(nodes ...int) func(int, int) bool {
	return func(first, second int) bool { return slices.Contains(nodes, first) || slices.Contains(nodes, second) }
}

// play returns what is concluded about each node that does not simply pass.
func (w world) play(g Gomega) (conclusions map[int]string, rounds int) {
	names, numbers := make([]string, w.nodes), map[string]int{}
	for i := range names {
		names[i] = fmt.Sprint("n", i+1)
		numbers[names[i]] = i + 1
	}
	tournament := pairing.New([][]string{names})
	for pairs := tournament.NextRound(); len(pairs) > 0; pairs = tournament.NextRound() {
		rounds++
		var busy []string
		for _, pair := range pairs {
			busy = append(busy, pair.Nodes[:]...)
			tournament.Record(w.try(pair, numbers[pair.Nodes[0]], numbers[pair.Nodes[1]]))
		}
		g.Expect(slices.Compact(slices.Sorted(slices.Values(busy)))).To(HaveLen(len(busy)), "a node stands twice in a round")
	}
	conclusions = map[int]string{}
	for name, number := range numbers {
		switch results, tried := tournament.Results(name); {
		case tournament.Lost(name) != nil:
			conclusions[number] = "lost"
		case !tried:
			conclusions[number] = "untried"
		case results[0].Status != verdict.Pass:
			conclusions[number] = results[0].Observed["fault"].(string)
		}
	}
	return conclusions, rounds
}

func (w world) try(pair pairing.Pair, first, second int) pairing.Trial {
	trial := pairing.Trial{Pair: pair, Results: []verdict.Result{{Requirement: "toy", Status: verdict.Pass}}}
	if w.fails(first, second) {
		trial.Results[0].Status = verdict.Fail
	}
	if first == w.dies || second == w.dies {
		trial.Lost = map[string]error{fmt.Sprint("n", w.dies): errors.New("gone")}
	}
	return trial
}

func TestBlame(t *testing.T) {
	const node, path, unknown = pairing.FaultNode, pairing.FaultPath, pairing.FaultUnknown
	for name, c := range map[string]struct {
		world
		want   map[int]string
		rounds int
	}{
		"all sound":         {world{nodes: 10_000, fails: broken()}, map[int]string{}, 1},
		"an odd number":     {world{nodes: 7, fails: broken()}, map[int]string{}, 2},
		"alone":             {world{nodes: 1, fails: broken()}, map[int]string{1: "untried"}, 0},
		"a few broken":      {world{nodes: 1000, fails: broken(1, 500, 1000)}, map[int]string{1: node, 500: node, 1000: node}, 2},
		"both of a pair":    {world{nodes: 6, fails: broken(3, 4)}, map[int]string{3: node, 4: node}, 2},
		"one in each pair":  {world{nodes: 4, fails: broken(1, 3)}, map[int]string{1: node, 3: node}, 2},
		"first of three":    {world{nodes: 3, fails: broken(1)}, map[int]string{1: node}, 3},
		"second of three":   {world{nodes: 3, fails: broken(2)}, map[int]string{2: node}, 3},
		"last of three":     {world{nodes: 3, fails: broken(3)}, map[int]string{3: node}, 3},
		"only two":          {world{nodes: 2, fails: broken(1)}, map[int]string{1: unknown, 2: unknown}, 1},
		"a common fault":    {world{nodes: 4, fails: broken(1, 2, 3, 4)}, map[int]string{1: unknown, 2: unknown, 3: unknown, 4: unknown}, 2},
		"only as listener":  {world{nodes: 4, fails: func(_, second int) bool { return second == 2 }}, map[int]string{2: node}, 2},
		"one path":          {world{nodes: 4, fails: func(first, second int) bool { return first+second == 3 }}, map[int]string{1: path, 2: path}, 2},
		"the partner dies":  {world{nodes: 4, fails: broken(), dies: 2}, map[int]string{2: "lost"}, 2},
		"nobody else is up": {world{nodes: 2, fails: broken(), dies: 2}, map[int]string{1: "untried", 2: "lost"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			conclusions, rounds := c.play(g)
			g.Expect(conclusions).To(Equal(c.want))
			g.Expect(rounds).To(Equal(c.rounds))
		})
	}
}

func TestNoSoundNodeIsBlamedAndNoBrokenOnePasses(t *testing.T) {
	g := NewWithT(t)
	for nodes := 2; nodes <= 9; nodes++ {
		for set := range 1 << nodes {
			isBroken := func(node int) bool { return set>>(node-1)&1 == 1 }
			conclusions, _ := world{nodes: nodes, fails: func(a, b int) bool { return isBroken(a) || isBroken(b) }}.play(g)
			for node := 1; node <= nodes; node++ {
				allowed := []string{"", pairing.FaultUnknown}
				if isBroken(node) {
					allowed[0] = pairing.FaultNode
				}
				g.Expect(conclusions[node]).To(BeElementOf(allowed), "node %d of %d, broken %b", node, nodes, set)
			}
		}
	}
}

func BenchmarkCommonFault(b *testing.B) {
	for b.Loop() {
		world{nodes: 100_000, fails: func(int, int) bool { return true }}.play(NewWithT(b))
	}
}
