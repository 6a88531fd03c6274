// Package datconf checks dat.conf files: by the linter's rules, and by opening
// generated entries on the machine.
package datconf

import (
	"slices"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/registries"
)

var proofs = []requirement.Requirement{OpensNamedAdapter, NetdevSurvivesReaddressing, AddressGoesStale}

// Suite is the datconf suite.
var Suite = spec.Suite{Requirements: slices.Concat(lint.Requirements(), proofs), Register: register}

func register(env *spec.Env) error {
	set := registries.Load(env, datconf.GenerateOptions{})
	set.ReportGaps(env, lint.Requirements()...)
	for _, file := range set.Files {
		registerLint(env, set.Site, file)
	}

	generated := slices.IndexFunc(set.Files, func(file registries.File) bool { return file.Generated })
	subject := verdict.Subject{Name: "dat.conf", File: registries.GeneratedName}
	switch {
	case env.Options.DatConf != nil:
		env.NotApplicable(subject, "--dat-conf tests that file alone", proofs...)
	case generated < 0:
		env.NotApplicable(subject, set.Gaps[len(set.Gaps)-1].Reason, proofs...)
	case !env.Offers.DataPath:
		env.NotApplicable(subject, "the adapters are simulated, so they prove nothing about an entry", proofs...)
	default:
		registerOpening(env, set.Site, set.Files[generated])
		registerReaddressing(env, set.Site, set.Files[generated])
	}
	return nil
}

// registerLint makes a check of each of the linter's results.
func registerLint(env *spec.Env, site datconf.Site, file registries.File) {
	results := lint.Lint(file.Content, site).Results(file.Name)
	for _, rule := range lint.Requirements() {
		concerned := false
		for _, result := range results {
			if result.Requirement == rule.ID {
				concerned = true
				env.Check(rule, result.Subject, func(c *spec.Check) { restate(c, result) })
			}
		}
		if !concerned {
			env.NotApplicable(verdict.Subject{Name: "dat.conf", File: file.Name}, "the file has no entry that the rule concerns", rule)
		}
	}
}

func restate(c *spec.Check, result verdict.Result) {
	for name, value := range result.Observed {
		c.Observe(name, value)
	}
	switch result.Status {
	case verdict.Pass:
		c.Passf("%s", result.Message)
	case verdict.NotApplicable:
		c.NotApplicablef("%s", result.Message)
	default:
		c.Failf("%s", result.Message)
	}
}
