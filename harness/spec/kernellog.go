package spec

import (
	"context"
	"fmt"
	"strings"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// KernelLog is checked after every run on a machine with a kernel of its own.
// Its failure is reported even when it was not selected.
var KernelLog = requirement.Requirement{
	ID:        "fabric.kernel-log",
	Level:     requirement.Should,
	Statement: "The kernel of a VM logs no oops and no warning while the checks run.",
	Source:    "rdmacheck's own rule: nothing that a program does should make the kernel report a fault in itself.",
	Remedy:    "Send the evidence to the maintainers of the kernel driver that it names.",
}

func (e *Env) collectKernelWarnings(ctx context.Context, running *machine.Machine) error {
	if running.KernelWarnings == nil {
		return nil
	}
	warnings, err := running.KernelWarnings(ctx)
	if err != nil {
		return fmt.Errorf("reading the kernel's log: %w", err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kernelWarnings = append(e.kernelWarnings, warnings...)
	return nil
}

func (e *Env) reportKernelLog(ctx context.Context, running *machine.Machine) {
	result := verdict.New(KernelLog, verdict.Subject{Name: "kernel"})
	err := e.collectKernelWarnings(ctx, running)
	switch {
	case err != nil:
		result.Message = err.Error()
	case len(e.kernelWarnings) > 0:
		evidence := event.Evidence{Name: "kernel log", Content: []byte(strings.Join(e.kernelWarnings, "\n\n") + "\n")}
		e.emit(event.Event{Evidence: &evidence})
		headline, _, _ := strings.Cut(e.kernelWarnings[0], "\n")
		result.Status, result.Message = verdict.Fail, "the kernel logged: "+headline
		result.Remedy, result.Evidence = KernelLog.Remedy, []string{evidence.Name}
	case !e.Selected(KernelLog):
		return
	case running.KernelWarnings == nil:
		result.Status, result.Message = verdict.NotApplicable, "only a VM has a kernel log of its own"
	default:
		result.Status, result.Message = verdict.Pass, "the kernel logged no oops and no warning"
	}
	e.emit(event.Event{Extra: &result})
}
