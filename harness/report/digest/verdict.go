package digest

import (
	"slices"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
)

// Verdict is the exit status in a word or two.
func (d *Digest) Verdict() string {
	switch {
	case d.Exit == report.ExitPassed:
		return "PASSED"
	case d.Exit == report.ExitFailed:
		return "FAILED"
	case d.NothingApplied():
		return "NOTHING TESTED"
	default:
		return "INCOMPLETE"
	}
}

// NothingApplied reports whether the run ended well but had nothing to judge.
func (d *Digest) NothingApplied() bool {
	return d.Counts.Total() == d.Counts[NotApplicable] && !d.Report.Interrupted
}

// Caveats are the sentences that must go with the verdict.
func (d *Digest) Caveats() []string {
	var caveats []string
	if d.Report.Interrupted {
		caveats = append(caveats, "The run was interrupted: checks that had not finished are missing.")
	}
	if !d.Report.TestedRealHardware() {
		caveats = append(caveats, "No real hardware was tested"+d.standIns()+".")
	}
	return caveats
}

func (d *Digest) standIns() string {
	emulated, simulated := d.has(machine.Emulated), d.has(machine.Simulated)
	switch {
	case emulated && simulated:
		return ": the adapters were emulated or simulated"
	case emulated:
		return ": the adapters were emulated in a virtual machine"
	case simulated:
		return ": the adapters were simulated, and moved no data"
	case slices.ContainsFunc(d.Machines, hasSoftwareAdapter):
		return ": the adapters were soft-RoCE or soft-iWARP"
	default:
		return ""
	}
}

func hasSoftwareAdapter(m *Machine) bool {
	return len(m.SoftwareAdapters) > 0 || slices.ContainsFunc(m.Nodes, func(node report.Node) bool { return len(node.SoftwareAdapters) > 0 })
}

func (d *Digest) has(fidelity machine.Fidelity) bool {
	return slices.ContainsFunc(d.Machines, func(m *Machine) bool { return m.Fidelity == fidelity })
}

// Advice says what to try when nothing applied, and is otherwise empty.
func (d *Digest) Advice() []string {
	if !d.NothingApplied() {
		return nil
	}
	hasAdapter := slices.ContainsFunc(d.Machines, func(m *Machine) bool { return len(m.Adapters) > 0 })
	switch {
	case !hasAdapter:
		return []string{
			"No RDMA adapter was found. Try `--on soft-roce` (a VM with a real data path) or `--on sim:connectx5-ib`.",
			"`rdmacheck list machines` shows the others, and `rdmacheck doctor` shows which can run here.",
		}
	case !d.has(machine.Emulated) && !d.has(machine.Real):
		return []string{"Simulated adapters move no data. Try `--on soft-roce`, or widen --suite and --only."}
	default:
		return []string{"Try another machine or stack, or widen --suite and --only. `rdmacheck doctor` shows what is installed."}
	}
}
