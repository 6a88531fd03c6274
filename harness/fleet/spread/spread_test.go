package spread_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/facts"
	"rdmacheck/harness/fleet/spread"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
)

func equalNodes(count int) []report.Node {
	nodes := make([]report.Node, count)
	for i := range nodes {
		nodes[i] = report.Node{
			Name:     fmt.Sprint("n", i+1),
			Versions: map[string]string{"libdat2": "2.1"},
			System: report.System{Kernel: "6.1", Adapters: []string{"mlx5_0"}, Facts: map[string]string{
				"mlx5_0 firmware": "16.35", facts.DatConf: "a", facts.DatConfInUse: "one; two", facts.DatConfNeeded: "ib0; mlx5_0",
			}},
		}
	}
	return nodes
}

func outline(nodes []report.Node) []string {
	var lines []string
	for _, oddity := range spread.Oddities(nodes) {
		lines = append(lines, fmt.Sprint(hostlist.Fold(oddity.Nodes), " ", oddity.Differences))
	}
	return lines
}

func TestOddities(t *testing.T) {
	g := NewWithT(t)
	nodes := equalNodes(10)
	g.Expect(outline(nodes)).To(BeEmpty())

	for i := range 2 {
		nodes[i].Facts["mlx5_0 firmware"], nodes[i].Kernel = "16.27", "5.10"
	}
	nodes[3].Versions = nil
	nodes[5].Facts[facts.DatConf], nodes[5].Facts[facts.DatConfInUse] = "b", "one"
	// A node without the adapter differs in that alone.
	nodes[9].Adapters, nodes[9].Facts = nil, map[string]string{facts.DatConf: "a", facts.DatConfInUse: facts.None}
	g.Expect(outline(nodes)).To(Equal([]string{
		"n4 [libdat2: none (9 others have 2.1)]",
		"n6 [dat.conf: b (9 others have a) its dat.conf entries in use lack two]",
		"n10 [adapters: none (9 others have mlx5_0)]",
		"n[1-2] [mlx5_0 firmware: 16.27 (7 others have 16.35) kernel: 5.10 (8 others have 6.1)]",
	}))
}

func TestOneDatConf(t *testing.T) {
	for needs, want := range map[string]string{
		"ib0; mlx5_0":  "^One dat.conf would serve every node: ",
		"":             "^One dat.conf would serve all 2 nodes that can use uDAPL: ",
		"ib0; mlx4_0":  "^One dat.conf would serve every node, if jobs keep to ib0. ",
		"eth2; cxgb4_": `^No one dat.conf .* n\[1-2\] can use ib0, mlx5_0, but n3 can use eth2, cxgb4_.$`,
	} {
		nodes := equalNodes(3)
		nodes[2].Facts[facts.DatConfNeeded] = needs
		NewWithT(t).Expect(spread.OneDatConf(nodes, hostlist.Fold)).To(MatchRegexp(want))
	}
	NewWithT(t).Expect(spread.OneDatConf(make([]report.Node, 3), hostlist.Fold)).To(BeEmpty())
}
