package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Bounds on the size of the page. The worst results come first, so they are the last to lose anything.
const (
	mostEntries       = 20_000
	mostSamples       = 10  // nodes of one entry whose evidence and rerun command are given
	mostNamed         = 100 // nodes of an entry that is no problem; more are only counted
	longestEvidence   = 48 << 10
	mostEvidenceBytes = 6 << 20
)

// data is what the script works from. Every text in it is already escaped for display.
type data struct {
	Looks        []look                             `json:"looks"`
	Requirements map[string]requirement.Requirement `json:"requirements"`
	Machines     []machineData                      `json:"machines"`
	Entries      []entry                            `json:"entries"`
	Omitted      int                                `json:"omitted"` // results that have no entry
	// Evidence has "" for a file that is only linked to.
	Evidence map[string]string `json:"evidence"`
}

type machineData struct {
	Name       string         `json:"name"`
	Fidelity   string         `json:"fidelity"`
	Nodes      []string       `json:"nodes"`
	NodeGrades []digest.Grade `json:"nodeGrades"`
}

// entry is one outcome of one check.
type entry struct {
	Grade       digest.Grade    `json:"grade"`
	Requirement string          `json:"requirement"`
	Machine     int             `json:"machine"`
	Subject     string          `json:"subject"`
	File        string          `json:"file,omitempty"`
	Results     int             `json:"results"`
	Message     string          `json:"message,omitempty"`
	Remedy      string          `json:"remedy,omitempty"`
	Observed    [][2]string     `json:"observed,omitempty"`
	Waiver      *verdict.Waiver `json:"waiver,omitempty"`
	Hostlist    string          `json:"hostlist,omitempty"`
	// Nodes are inclusive ranges of indexes into the machine's nodes.
	Nodes   [][2]int `json:"nodes,omitempty"`
	Samples []sample `json:"samples"`
}

type sample struct {
	Node     string   `json:"node,omitempty"`
	Peer     string   `json:"peer,omitempty"`
	Rerun    string   `json:"rerun,omitempty"`
	Evidence []string `json:"evidence,omitempty"`
}

type builder struct {
	data
	evidence     report.Evidence
	evidenceRoom int
	machineIndex map[string]int
	nodeIndex    []map[string]int
}

func newData(d *digest.Digest, evidence report.Evidence) data {
	b := builder{
		data: data{
			Looks:        looks[:],
			Requirements: map[string]requirement.Requirement{},
			Machines:     []machineData{},
			Entries:      []entry{},
			Evidence:     map[string]string{},
		},
		evidence:     evidence,
		evidenceRoom: mostEvidenceBytes,
		machineIndex: map[string]int{},
	}
	for _, m := range d.Machines {
		b.addMachine(m)
	}
	var outcomes []*digest.Outcome
	for _, check := range d.Checks {
		outcomes = append(outcomes, check.Outcomes...)
	}
	slices.SortStableFunc(outcomes, func(a, b *digest.Outcome) int {
		return cmp.Or(cmp.Compare(a.Grade, b.Grade), d.CompareIDs(a.Sample().Requirement, b.Sample().Requirement))
	})
	for _, outcome := range outcomes {
		if len(b.Entries) == mostEntries {
			b.Omitted += len(outcome.Results)
			continue
		}
		added := b.newEntry(outcome)
		b.Entries = append(b.Entries, added)
		if _, known := b.Requirements[added.Requirement]; !known {
			b.Requirements[added.Requirement] = d.Requirement(outcome.Sample())
		}
	}
	return b.data
}

func (b *builder) addMachine(m *digest.Machine) {
	added := machineData{Name: plain.Line(m.Name), Fidelity: plain.Line(string(m.Fidelity)), Nodes: []string{}}
	index := make(map[string]int, len(m.NodeGrades))
	for i, node := range slices.SortedFunc(maps.Keys(m.NodeGrades), hostlist.Compare) {
		index[node] = i
		added.Nodes, added.NodeGrades = append(added.Nodes, plain.Line(node)), append(added.NodeGrades, m.NodeGrades[node])
	}
	b.machineIndex[m.Name] = len(b.Machines)
	b.Machines, b.nodeIndex = append(b.Machines, added), append(b.nodeIndex, index)
}

func (b *builder) newEntry(outcome *digest.Outcome) entry {
	result := outcome.Sample()
	e := entry{
		Grade:       outcome.Grade,
		Requirement: plain.Line(result.Requirement),
		Machine:     b.machineIndex[result.Machine],
		Subject:     plain.Line(digest.SubjectLabel(result.Subject)),
		File:        plain.Line(result.File),
		Results:     len(outcome.Results),
		Message:     plain.Line(result.Message),
		Remedy:      plain.Line(result.Remedy),
	}
	for _, name := range slices.Sorted(maps.Keys(result.Observed)) {
		e.Observed = append(e.Observed, [2]string{plain.Line(name), plain.Line(report.ValueText(result.Observed[name]))})
	}
	if waiver := result.Waiver; waiver != nil {
		e.Waiver = &verdict.Waiver{Reason: plain.Block(waiver.Reason), Bug: plain.Line(waiver.Bug), Source: plain.Line(waiver.Source)}
	}
	if nodes := outcome.Nodes(); len(nodes) > 0 {
		e.Nodes = ranges(nodes, b.nodeIndex[e.Machine])
		e.Hostlist = fmt.Sprintf("%d of %d nodes", len(nodes), len(b.nodeIndex[e.Machine]))
		if outcome.Grade.IsProblem() || len(nodes) <= mostNamed {
			e.Hostlist = plain.Line(digest.FoldNodes(nodes))
		}
	}
	samples := outcome.Results[:1]
	if outcome.Grade.IsProblem() {
		samples = outcome.Results[:min(len(outcome.Results), mostSamples)]
	}
	for _, each := range samples {
		e.Samples = append(e.Samples, sample{
			Node:     plain.Line(each.Node),
			Peer:     plain.Line(each.Peer),
			Rerun:    plain.Line(each.Rerun),
			Evidence: b.embed(each.Evidence),
		})
	}
	return e
}

func ranges(nodes []string, index map[string]int) [][2]int {
	positions := make([]int, len(nodes))
	for i, node := range nodes {
		positions[i] = index[node]
	}
	slices.Sort(positions)
	var spans [][2]int
	for _, position := range positions {
		if last := len(spans) - 1; last >= 0 && position <= spans[last][1]+1 {
			spans[last][1] = position
		} else {
			spans = append(spans, [2]int{position, position})
		}
	}
	return spans
}

// embed puts evidence in the page while there is room, and returns the names that exist.
func (b *builder) embed(names []string) []string {
	var present []string
	for _, name := range names {
		content, exists := b.evidence[name]
		if !exists {
			continue
		}
		present = append(present, name)
		if _, embedded := b.Evidence[name]; embedded {
			continue
		}
		b.Evidence[name] = ""
		if b.evidenceRoom > 0 {
			b.Evidence[name] = plain.Block(ends(content))
			b.evidenceRoom -= len(b.Evidence[name])
		}
	}
	return present
}

// ends keeps the start and the end of a long transcript.
func ends(content []byte) string {
	if len(content) <= longestEvidence {
		return string(content)
	}
	const half = longestEvidence / 2
	return string(content[:half]) + "\n[... the middle is in the file ...]\n" + string(content[len(content)-half:])
}
