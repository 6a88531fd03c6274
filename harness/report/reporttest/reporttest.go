// Package reporttest makes up reports for tests and benchmarks.
package reporttest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Hostile is a name that would take effect in a page, in XML, in Markdown, in a terminal or in a shell.
const Hostile = "</script><img src=x onerror=alert(1)>]]>&amp;\x1b[2J\x00\n'\"`$(id)|*@all"

// Option changes a result.
type Option func(*verdict.Result)

// Result is the result of a MUST on soft-roce, unless options say otherwise.
func Result(id, subject string, status verdict.Status, options ...Option) verdict.Result {
	result := verdict.Result{Requirement: id, Level: requirement.Must, Machine: "soft-roce", Name: subject, Status: status}
	for _, option := range options {
		option(&result)
	}
	return result
}

// On sets the machine.
func On(name string) Option { return func(r *verdict.Result) { r.Machine = name } }

// Node puts the result on a node of the machine "slurm".
func Node(name string) Option { return func(r *verdict.Result) { r.Machine, r.Node = "slurm", name } }

// In sets the file and line.
func In(file string, line int) Option {
	return func(r *verdict.Result) { r.File, r.Line = file, line }
}

// Saying sets the message.
func Saying(message string) Option { return func(r *verdict.Result) { r.Message = message } }

// Should lowers the level.
func Should(r *verdict.Result) { r.Level = requirement.Should }

// Private records what a provider advertises, as it is read from report.json.
func Private(provider string, advertised float64) Option {
	return func(r *verdict.Result) {
		r.Observed = verdict.Observed{"provider": provider, "advertised": advertised}
	}
}

// Report holds the results and the machines that they name.
func Report(results ...verdict.Result) *report.Report {
	r := &report.Report{Format: report.Format, Rdmacheck: "test", Stack: report.Stack{Name: "host"}, Results: results}
	seen := map[string]bool{}
	for _, result := range results {
		if !seen[result.Machine] {
			seen[result.Machine] = true
			r.Machines = append(r.Machines, report.Machine{Name: result.Machine, Fidelity: fidelityOf(result.Machine)})
		}
	}
	return r
}

func fidelityOf(name string) machine.Fidelity {
	switch name[:min(len(name), 4)] {
	case "sim:":
		return machine.Simulated
	case "soft":
		return machine.Emulated
	default:
		return machine.Real
	}
}

// HostileReport has Hostile in every text that can come from outside.
func HostileReport() (*report.Report, report.Evidence) {
	const evidence = "evidence/a.txt"
	result := Result("dat.open", Hostile, verdict.Fail, On("sim:"+Hostile), In(Hostile, 1), Saying(Hostile))
	result.Case, result.Remedy, result.Rerun = Hostile, Hostile, Hostile
	result.Observed, result.Evidence = verdict.Observed{Hostile: Hostile}, []string{evidence}
	waived := result
	waived.Status, waived.Waiver = verdict.KnownFail, &verdict.Waiver{Reason: Hostile, Bug: "javascript:alert(1)"}
	r := Report(result, waived)
	r.Stack = report.Stack{Name: Hostile, Versions: map[string]string{Hostile: Hostile}}
	r.Cells = []report.Cell{{Table: Hostile, Row: Hostile, Machine: result.Machine, Value: Hostile, Tone: Hostile}}
	r.Unmet = []report.Unmet{{Pattern: Hostile, Machine: Hostile, Reason: Hostile}}
	return r, report.Evidence{evidence: []byte(Hostile + "\xff")}
}

// Host is the report that node number n of a cluster writes of itself, with 50
// results. Every 500th node has a failure.
func Host(n int) *report.Report {
	var results []verdict.Result
	for i := range 50 {
		id := fmt.Sprintf("fabric.made-up-%02d", i/2)
		if i < 2 {
			id = "fabric.link"
		}
		result := Result(id, fmt.Sprintf("mlx5_%d:1", i%2), verdict.Pass, On("host"), Saying("is active, and its link is as fast as it should be"))
		result.Observed = verdict.Observed{"state": "ACTIVE", "has_lid": true}
		result.Rerun = "rdmacheck run --on host --only " + id
		switch {
		case i == 0 && n%500 == 0:
			result.Status, result.Message, result.Remedy = verdict.Fail, "is cabled, but in state INIT with no LID.", "Start a subnet manager."
		case i == 1:
			result.Message = fmt.Sprintf("is active, with LID %d", n)
		case i%10 == 9:
			result.Status, result.Message, result.Observed = verdict.NotApplicable, "the port has no link", nil
		}
		results = append(results, result)
	}
	r := Report(results...)
	r.Stack.Versions = map[string]string{"libibverbs1": "44.0-2", "ibverbs-providers": "44.0-2", "librdmacm1": "44.0-2", "libopenmpi3": "4.1.4-3"}
	r.Machines[0].System = report.System{
		Hostname: fmt.Sprintf("n%05d", n), Kernel: "6.1.0", Adapters: []string{"mlx5_0", "mlx5_1"},
		Facts: map[string]string{"mlx5_0 firmware": "16.35.2000", "mlx5_0:1 rate": "100 Gb/sec (4X EDR)"},
	}
	return r
}

// Fleet is the report of one run on that many such nodes.
func Fleet(nodes int) *report.Report {
	whole := Report()
	whole.Machines = []report.Machine{{Name: "slurm", Fidelity: machine.Real}}
	for n := 1; n <= nodes; n++ {
		host := Host(n)
		node := report.Node{Name: host.Machines[0].Hostname, System: host.Machines[0].System, Versions: host.Stack.Versions}
		whole.Machines[0].Nodes = append(whole.Machines[0].Nodes, node)
		for _, result := range host.Results {
			Node(node.Name)(&result)
			result.Rerun = "rdmacheck run --on slurm:" + node.Name + " --only " + result.Requirement
			whole.Results = append(whole.Results, result)
		}
	}
	return whole
}

// Save writes report.json in a folder, which it creates and returns.
func Save(t testing.TB, dir string, r *report.Report) string {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(filepath.Join(dir, report.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := r.WriteJSON(file); err != nil {
		t.Fatal(err)
	}
	return dir
}
