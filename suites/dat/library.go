package dat

import (
	"context"
	"slices"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
)

// librarySubject is the subject of the rules that need no provider and no hardware.
var librarySubject = verdict.Subject{Name: "libdat2"}

// libraryRule is a requirement on libdat2 itself.
type libraryRule struct {
	requirement.Requirement
	withoutFile bool // its scenario runs where there is no dat.conf
	// observe plays the scenario, and returns the spec that judges the outcome.
	observe func(log *spec.Log, prober *probe.Prober) func(c *spec.Check)
}

func ofLibrary[T any](r requirement.Requirement, scenario probe.Scenario[T], judge func(c *spec.Check, seen T)) libraryRule {
	r.Remedy = "This is for libdat2's maintainers to mend. Until then, do not rely on this behaviour."
	return libraryRule{
		Requirement: r,
		withoutFile: scenario.Name == probe.ListWithoutFile.Name,
		observe: func(log *spec.Log, prober *probe.Prober) func(c *spec.Check) {
			outcome, err := observe(log, prober, scenario, probe.Job{})
			return func(c *spec.Check) {
				if err != nil {
					c.Errorf("%v", err)
				}
				if outcome.Trouble != nil {
					c.Observe("trouble", string(outcome.Trouble.Kind))
					c.Failf("%s", outcome.Trouble.Detail)
				}
				judge(c, outcome.Seen)
			}
		},
	}
}

func libraryRules() []libraryRule {
	return slices.Concat(registryRules(), returnCodeRules())
}

func registerLibrary(env *spec.Env) {
	rules := slices.DeleteFunc(libraryRules(), func(r libraryRule) bool { return !env.Selected(r.Requirement) })
	if len(rules) == 0 {
		return
	}
	specs := spec.Observe(env, "dat libdat2", func(ctx context.Context, log *spec.Log) (specs []func(*spec.Check), err error) {
		withFile, err := newProber(ctx, []byte(sampleRegistry), env.Node, nil)
		if err != nil {
			return nil, err
		}
		defer withFile.Close()
		withoutFile := probe.NewProber(ctx, probe.Site{Node: env.Node, DatConf: "/nonexistent/dat.conf"})
		defer withoutFile.Close()

		for _, r := range rules {
			prober := withFile
			if r.withoutFile {
				prober = withoutFile
			}
			specs = append(specs, r.observe(log, prober))
		}
		return specs, nil
	}).Prefetch()

	for i, r := range rules {
		env.Check(r.Requirement, librarySubject, func(c *spec.Check) { specs.Get(c)[i](c) })
	}
}
