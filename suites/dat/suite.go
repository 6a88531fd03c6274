// Package dat checks libdat2 and each uDAPL provider against the DAT interface.
//
// Every entry of the run's dat.conf files is opened. Each provider that opens
// then goes through the rules, which are in one file for each subject.
package dat

import (
	"slices"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/registries"
)

// Suite returns the dat.* requirements and their specs.
func Suite() spec.Suite {
	requirements := []requirement.Requirement{Open}
	// Summaries follow this order, so what stops a program connecting comes first.
	for _, r := range slices.Concat(privateDataRules(), oversizeRules(), connectRules(), providerRules()) {
		if !slices.Contains(requirements, r.Requirement) {
			requirements = append(requirements, r.Requirement)
		}
	}
	for _, r := range libraryRules() {
		requirements = append(requirements, r.Requirement)
	}
	return spec.Suite{Requirements: requirements, Register: func(env *spec.Env) error {
		files := registries.Load(env, datconf.GenerateOptions{EveryProvider: true})
		if !files.Site.Libraries.HasUDAPL() {
			env.NotApplicable(librarySubject, registries.NoUDAPL, requirements...)
			return nil
		}
		files.ReportGaps(env, Open)
		registerLibrary(env)
		return registerProviders(env, files)
	}}
}

// providerRules are in the order in which their experiments run. Within a lane,
// those that spoil the process come last.
func providerRules() []rule {
	return slices.Concat(
		queryRules(), basicRules(), lookupRules(), openRules(), evdRules(), lifetimeRules(),
		transferRules(), listenRules(), disconnectRules(), connectRules(), closeRules(),
		privateDataRules(), oversizeRules(), faultRules(),
	)
}

func registerProviders(env *spec.Env, files registries.Set) error {
	s, err := newSurvey(env, files)
	if err != nil {
		return err
	}
	rules := slices.DeleteFunc(providerRules(), func(r rule) bool { return !env.Selected(r.Requirement) })

	for _, e := range s.entries {
		env.Check(Open, e.subject, e.judgeOpen)
	}
	if len(s.entries) == 0 && len(files.Files) > 0 {
		env.NotApplicable(noEntry, s.whyNoProvider(), Open)
	}
	if len(rules) == 0 {
		return nil
	}

	for _, p := range s.providers {
		p.plan(rules)
	}
	for _, p := range s.providers {
		for _, observation := range p.lanes {
			observation.Prefetch() // Only now, since a lane may await another provider's.
		}
	}
	for _, r := range rules {
		if len(s.providers) == 0 {
			env.NotApplicable(noEntry, s.whyNoProvider(), r.Requirement)
			continue
		}
		if r.experiment.needs&dataPath != 0 && !env.Offers.DataPath {
			env.NotApplicable(noEntry, noDataPath, r.Requirement)
			continue
		}
		for _, p := range s.providers {
			for _, e := range p.entries {
				env.Check(r.Requirement, e.subject, func(c *spec.Check) {
					e.requireOpen(c)
					r.judge(c, p)
				})
			}
		}
	}
	return nil
}

// noEntry is the subject of a requirement that found no entry to apply to.
var noEntry = verdict.Subject{Name: "dat.conf"}
