package digest_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// headlinesOf compares fleets that are written as their nodes' names. A node
// fails if its name ends in "f", and has another kernel if it ends in "k".
func headlinesOf(fleets ...string) []string {
	whole := &report.Report{}
	for _, nodes := range fleets {
		fleet := report.Machine{Name: nodes}
		for name := range strings.FieldsSeq(nodes) {
			node := report.Node{Name: name, Kernel: "6.1"}
			result := verdict.Result{Requirement: "fabric.link", Level: requirement.Must, Machine: nodes, Node: name, Status: verdict.Pass}
			switch name[len(name)-1] {
			case 'f':
				result.Status = verdict.Fail
			case 'k':
				node.Kernel = "5.10"
			}
			fleet.Nodes, whole.Results = append(fleet.Nodes, node), append(whole.Results, result)
		}
		whole.Machines = append(whole.Machines, fleet)
	}
	var headlines []string
	for _, fleet := range digest.New(whole, nil).Fleets() {
		headlines = append(headlines, fleet.Headline)
	}
	return headlines
}

func TestFleets(t *testing.T) {
	g := NewWithT(t)
	g.Expect(headlinesOf("a")).To(BeEmpty())
	g.Expect(headlinesOf("a bf ck d")).To(ConsistOf("2 of 4 nodes stand out: bf,ck"))
	g.Expect(headlinesOf("af bf cf")).To(ConsistOf("none of the 3 nodes stands out from the rest"))
	g.Expect(headlinesOf("a b c", "dk ek")).To(ConsistOf("2 of 5 nodes stand out: dk,ek"), "racks are compared as one")
	g.Expect(headlinesOf("a b", "a cf")).To(ConsistOf(HavePrefix("a b: none"), "a cf: 1 of 2 nodes stands out: cf"))
}
