package spec_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/verdict"
)

var (
	selected   = requirement.Requirement{ID: "toy.selected", Level: requirement.Must, Remedy: "Mend it."}
	unselected = requirement.Requirement{ID: "toy.unselected", Level: requirement.Must}
)

// warningMachine is this computer, posing as a VM whose kernel has complained.
var warningMachine = machine.Blueprint{
	Name: "toy",
	Start: func(context.Context, stack.Stack) (*machine.Machine, error) {
		node := machine.NewLocal("rdmacheck", os.Environ())
		warnings := func(context.Context) ([]string, error) { return []string{"WARNING: at rxe\nCall Trace:"}, nil }
		return &machine.Machine{Nodes: []machine.Node{node}, KernelWarnings: warnings, Close: node.Close}, nil
	},
}

type toyCheck struct {
	body    func(c *spec.Check)
	status  verdict.Status
	message string
}

func toyChecks(env *spec.Env) map[string]toyCheck {
	echoed := spec.Observe(env, "echo", func(ctx context.Context, log *spec.Log) (string, error) {
		outcome, err := log.Run(ctx, env.Node, machine.Command{Args: []string{"echo", "-n", "heard"}})
		return string(outcome.Stdout), err
	})
	nested := spec.Observe(env, "nested", func(_ context.Context, log *spec.Log) (string, error) { return echoed.Await(log) })
	broken := spec.Observe(env, "broken", func(context.Context, *spec.Log) (int, error) { return 0, errors.New("no probe") })
	return map[string]toyCheck{
		"holds":        {func(c *spec.Check) { c.Expect(nested.Get(c)).To(Equal("heard"), "unheard") }, verdict.Pass, "^$"},
		"breaks":       {func(c *spec.Check) { c.Expect(56).To(BeNumerically(">=", 64), "only %d", 56) }, verdict.Fail, "^only 56$"},
		"breaks late":  {func(c *spec.Check) { c.Passf("so far"); c.Expect(1).NotTo(Equal(1), "same") }, verdict.Fail, "^same$"},
		"inapplicable": {func(c *spec.Check) { c.NotApplicablef("no adapter") }, verdict.NotApplicable, "^no adapter$"},
		"unobserved":   {func(c *spec.Check) { c.Expect(broken.Get(c)).To(BeZero(), "not zero") }, verdict.Error, "^no probe$"},
		"empty":        {func(*spec.Check) {}, verdict.Error, "judged nothing"},
		"panics":       {func(c *spec.Check) { c.Passf("so far"); panic("slip") }, verdict.Error, "rdmacheck's own spec.*slip"},
		"mismatched":   {func(c *spec.Check) { c.Expect("text").To(BeNumerically(">", 1), "small") }, verdict.Error, "rdmacheck's own spec"},
	}
}

type unheard struct{}

func (unheard) Fail() {}

// Ginkgo runs once in a process, so one session holds every case.
func TestSession(t *testing.T) {
	g := NewWithT(t)
	var checks map[string]toyCheck
	suite := spec.Suite{
		Requirements: []requirement.Requirement{selected, unselected},
		Register: func(env *spec.Env) error {
			checks = toyChecks(env)
			for name, check := range checks {
				env.Check(selected, verdict.Subject{Name: name}, check.body)
			}
			env.NotApplicable(verdict.Subject{Name: "unselected"}, "never seen", unselected)
			return nil
		},
	}
	var mu sync.Mutex
	results := map[string]verdict.Result{}
	evidence := map[string]string{}
	session := spec.Session{
		Blueprint: warningMachine,
		Stack:     stack.Host(),
		Suites:    []spec.Suite{suite},
		Options:   spec.Options{Only: requirement.Globs{selected.ID}, Jobs: 1},
		Emit: func(happened event.Event) {
			mu.Lock()
			defer mu.Unlock()
			switch {
			case happened.Result != nil:
				results[happened.Result.Name] = *happened.Result
			case happened.Extra != nil:
				results[happened.Extra.Name] = *happened.Extra
			case happened.Evidence != nil:
				evidence[happened.Evidence.Name] = string(happened.Evidence.Content)
			}
		},
	}
	g.Expect(session.Run(t.Context(), unheard{})).To(Succeed())

	for name, check := range checks {
		g.Expect(results[name].Status).To(Equal(check.status), name)
		g.Expect(results[name].Message).To(MatchRegexp(check.message), name)
	}
	g.Expect(results).NotTo(HaveKey("unselected"))
	g.Expect(results["breaks"].Remedy).To(Equal("Mend it."))
	g.Expect(results["holds"].Evidence).To(ConsistOf("echo"))
	g.Expect(evidence["echo"]).To(ContainSubstring("$ echo -n heard\n--- standard output\nheard\n"))

	g.Expect(results["kernel"].Status).To(Equal(verdict.Fail))
	g.Expect(results["kernel"].Message).To(Equal("the kernel logged: WARNING: at rxe"))
	g.Expect(evidence["kernel log"]).To(ContainSubstring("Call Trace:"))
}
