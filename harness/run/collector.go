package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// collector turns the events of one target into its part of the report.
type collector struct {
	rerunFlags []string

	mu       sync.Mutex
	machine  report.Machine
	versions map[string]string
	results  []verdict.Result
	cells    []report.Cell
	evidence report.Evidence
}

func newCollector(target Target, rerunFlags []string) *collector {
	return &collector{
		rerunFlags: rerunFlags,
		machine:    report.Machine{Name: target.Name, Fidelity: target.Fidelity},
		evidence:   report.Evidence{},
	}
}

func (c *collector) add(happened event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case happened.Started != nil && happened.Node != "":
		node := report.Node{Name: happened.Node, System: happened.Started.System, Versions: happened.Started.Versions}
		c.machine.Nodes = append(c.machine.Nodes, node)
		if happened.Started.Fidelity == machine.Simulated {
			c.machine.Fidelity = machine.Simulated
		}
	case happened.Started != nil:
		c.machine.System, c.versions = happened.Started.System, happened.Started.Versions
	case happened.Evidence != nil:
		c.evidence[c.evidencePath(happened.Node, happened.Evidence.Name)] = happened.Evidence.Content
	case happened.Cell != nil:
		cell := *happened.Cell
		cell.Machine, cell.Node = c.machine.Name, happened.Node
		c.cells = append(c.cells, cell)
	case happened.Result != nil:
		c.addResult(happened.Node, *happened.Result)
	case happened.Extra != nil:
		c.addResult(happened.Node, *happened.Extra)
	}
}

func (c *collector) addResult(node string, result verdict.Result) {
	result.Machine, result.Node = c.machine.Name, node
	names := result.Evidence
	result.Evidence = nil
	for _, name := range names {
		result.Evidence = append(result.Evidence, c.evidencePath(node, name))
	}
	result.Rerun = c.rerun(result)
	c.results = append(c.results, result)
}

func (c *collector) rerun(result verdict.Result) string {
	on := result.Machine
	if result.Node != "" {
		engine, _, _ := strings.Cut(on, ":")
		on = engine + ":" + result.Node
	}
	if result.Peer != "" {
		on += "," + result.Peer
	}
	args := append([]string{"rdmacheck", "run", "--on", on}, c.rerunFlags...)
	if result.Requirement != requirement.MachineAvailable.ID {
		args = append(args, "--only", result.Requirement)
	}
	return shellescape.QuoteCommand(args)
}

func (c *collector) evidencePath(node, name string) string {
	dir := path.Join("evidence", fileName(c.machine.Name))
	if node != "" {
		dir = path.Join(dir, fileName(node))
	}
	return path.Join(dir, fileName(name)+".txt")
}

// fileName makes any text safe as one file name and in a URL. A digest keeps
// apart the texts that it had to change.
func fileName(text string) string {
	const longest = 80
	plain := func(r rune) bool {
		return r == '-' || r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	}
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !plain(r) }), "-")
	if name == text && name != "" && len(name) <= longest {
		return name
	}
	digest := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s.%x", name[:min(len(name), longest)], digest[:4])
}

func (c *collector) addTo(whole *report.Report, evidence report.Evidence) {
	slices.SortFunc(c.machine.Nodes, func(a, b report.Node) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.results, verdict.Compare)
	slices.SortStableFunc(c.cells, func(a, b report.Cell) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Row, b.Row), cmp.Compare(a.Node, b.Node))
	})
	whole.Machines = append(whole.Machines, c.machine)
	whole.Results = append(whole.Results, c.results...)
	whole.Cells = append(whole.Cells, slices.Compact(c.cells)...)
	if c.versions != nil {
		whole.Stack.Versions = c.versions
	}
	maps.Copy(evidence, c.evidence)
}
