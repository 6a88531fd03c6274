package run_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/run"
	"rdmacheck/harness/spec"
)

// Lines that a scripted worker prints.
const (
	starts = `echo '{"started":{"system":{"kernel":"6.1"}}}'
echo '{"planned":[{"requirement":"dat.open","level":"MUST","subject":"a"},{"requirement":"mpi.starts","level":"MUST","subject":"b"}]}'
`
	passesFirst = `echo '{"evidence":{"name":"../open a","content":"aGk="}}'
echo '{"result":{"requirement":"dat.open","level":"MUST","subject":"a","status":"pass","evidence":["../open a"]}}'
`
	skipsSecond = `echo '{"result":{"requirement":"mpi.starts","level":"MUST","subject":"b","status":"not-applicable","message":"no MPI"}}'
`
)

// scripted is a target whose worker is a shell script.
func scripted(t *testing.T, name, script string) run.Target {
	worker := filepath.Join(t.TempDir(), "worker")
	NewWithT(t).Expect(os.WriteFile(worker, []byte("#!/bin/sh\nread request\n"+script), 0o700)).To(Succeed())
	return run.Target{Name: name, Run: func(ctx context.Context, options spec.Options, emit event.Sink) {
		run.Launch(ctx, machine.NewLocal(worker, os.Environ()), run.Request{Machine: name, Options: options}, emit)
	}}
}

func outline(whole *report.Report) []string {
	var lines []string
	for _, result := range whole.Results {
		lines = append(lines, fmt.Sprintf("%s %s %s %s", result.Machine, result.Requirement, result.Status, result.Message))
	}
	return lines
}

func TestWholeRun(t *testing.T) {
	g := NewWithT(t)
	target := scripted(t, "sim:./my adapter.yaml", "echo Welcome to the cluster\n"+starts+passesFirst+skipsSecond)
	whole, evidence := run.Plan{Targets: []run.Target{target}, RerunFlags: []string{"--stack", "prefix:$HOME"}}.Execute(t.Context())

	g.Expect(whole.ExitStatus()).To(Equal(report.ExitPassed))
	g.Expect(whole.Machines[0].Kernel).To(Equal("6.1"))
	passed := whole.Results[0]
	g.Expect(passed.Rerun).To(Equal(`rdmacheck run --on 'sim:./my adapter.yaml' --stack 'prefix:$HOME' --only dat.open`))
	g.Expect(passed.Evidence).To(ConsistOf(MatchRegexp(`^evidence/sim-my-adapter-yaml\.\w+/open-a\.\w+\.txt$`)))
	g.Expect(evidence).To(HaveKeyWithValue(passed.Evidence[0], []byte("hi")))
}

func TestDeadWorkerLosesNoResult(t *testing.T) {
	g := NewWithT(t)
	whole, _ := run.Plan{Targets: []run.Target{
		scripted(t, "killed", starts+passesFirst+"kill -KILL $$"),
		scripted(t, "silent", ""),
		scripted(t, "refused", `echo '{"failure":"no QEMU"}'`),
		scripted(t, "well", starts+passesFirst+skipsSecond),
	}}.Execute(t.Context())

	g.Expect(outline(whole)).To(Equal([]string{
		"killed dat.open pass ",
		"killed machine.available error the worker was killed by SIGKILL",
		"killed mpi.starts error not run: the worker was killed by SIGKILL",
		"silent machine.available error the worker ended early",
		"refused machine.available error no QEMU",
		"well dat.open pass ",
		"well mpi.starts not-applicable no MPI",
	}))
	g.Expect(whole.ExitStatus()).To(Equal(report.ExitUntested))
}

func TestInterruptKeepsResultsSoFar(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	whole, _ := run.Plan{
		Targets: []run.Target{scripted(t, "busy", starts+passesFirst+"cat"), scripted(t, "queued", starts)},
		Watch: func(_ string, happened event.Event) {
			if happened.Result != nil {
				cancel(run.ErrInterrupted)
			}
		},
	}.Execute(ctx)

	g.Expect(whole.Interrupted).To(BeTrue())
	g.Expect(outline(whole)).To(Equal([]string{
		"busy dat.open pass ",
		"busy machine.available error the run was interrupted",
		"busy mpi.starts error not run: the run was interrupted",
		"queued machine.available error the run was interrupted",
	}))
}

func TestRequire(t *testing.T) {
	g := NewWithT(t)
	whole, _ := run.Plan{
		Targets: []run.Target{scripted(t, "host", starts+passesFirst+skipsSecond)},
		Require: requirement.Globs{"dat.*", "mpi.*", "fabric.gid"},
	}.Execute(t.Context())

	g.Expect(whole.Unmet).To(Equal([]report.Unmet{
		{Pattern: "mpi.*", Machine: "host", Reason: "no MPI"},
		{Pattern: "fabric.gid", Machine: "host", Reason: "no such requirement was run"},
	}))
	g.Expect(whole.ExitStatus()).To(Equal(report.ExitUntested))
}

func TestResultsMayComeOutOfOrder(t *testing.T) {
	whole, _ := run.Plan{Targets: []run.Target{scripted(t, "killed", starts+skipsSecond+"kill -KILL $$")}}.Execute(t.Context())
	NewWithT(t).Expect(outline(whole)).To(Equal([]string{
		"killed dat.open error not run: the worker was killed by SIGKILL",
		"killed machine.available error the worker was killed by SIGKILL",
		"killed mpi.starts not-applicable no MPI",
	}))
}
