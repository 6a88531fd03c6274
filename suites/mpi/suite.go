// Package mpi checks that the components of each MPI judge the hardware rightly.
package mpi

import (
	"context"
	"fmt"
	"slices"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/mpi"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
)

// Suite holds the mpi.* requirements.
var Suite = spec.Suite{Requirements: all, Register: register}

// subject is one MPI on one machine.
type subject struct {
	env       *spec.Env
	site      *mpi.Site
	policy    mpi.Policy
	installed *mpi.Installation
	configs   []*config
}

// config is one set of settings, in each placement that the machine allows.
type config struct {
	name      string
	scenarios []*scenario
}

// scenario is one job, and the search for what broke it.
type scenario struct {
	job   mpi.Job
	run   *spec.Observation[*mpi.Run]
	fault *spec.Observation[fault]
}

func register(env *spec.Env) error {
	policy := mpi.DefaultPolicy()
	if file := env.Options.Policy; file != nil {
		var err error
		if policy, err = mpi.ParsePolicy(file.Path, file.Content); err != nil {
			return err
		}
	}
	found, err := mpi.Find(env.Context(), env.Stack, env.Node)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		env.NotApplicable(verdict.Subject{Name: "MPI"}, "the stack has no MPI: no mpirun or mpiexec.hydra with a libmpi beside it is on the PATH", all...)
		return nil
	}
	nodes := []machine.Node{env.Node}
	if env.Peer != nil {
		nodes = append(nodes, env.Peer)
	}
	site, err := mpi.NewSite(env.Context(), nodes, env.Offers, env.Topology, policy.Table())
	if err != nil {
		return err
	}
	var subjects []*subject
	for _, installed := range found {
		if s := (&subject{env: env, site: site, policy: policy, installed: installed}); s.usable() {
			s.plan()
			s.checkSelection()
			subjects = append(subjects, s)
		}
	}
	// Counting needs adapters that nothing else is using, so it comes last.
	for _, s := range subjects {
		s.checkUsesRDMA()
	}
	return nil
}

// usable registers the results for an MPI that cannot be run at all.
func (s *subject) usable() bool {
	unknown := s.installed.Unknown()
	if unknown == nil && s.installed.Unloadable == "" {
		return true
	}
	for _, each := range all {
		s.check(each, "", func(c *spec.Check) {
			switch {
			case unknown != nil:
				c.Errorf("%v", unknown)
			case each == Starts:
				c.Remedyf("Install what the library needs, or load the environment that it was built for.")
				c.Failf("the library cannot be loaded: %s", s.installed.Unloadable)
			default:
				c.NotApplicablef("the library cannot be loaded; see %s", Starts.ID)
			}
		})
	}
	return false
}

func (s *subject) plan() {
	for _, unmasked := range []bool{false, true} {
		if unmasked && !s.installed.Masked() {
			break
		}
		job := mpi.Job{MPI: s.installed, Unmasked: unmasked}
		planned := &config{name: job.Config()}
		for _, job.Placement = range everyPlacement {
			if reason := s.cannotPlace(job.Placement); reason != "" {
				s.env.NotApplicable(s.named(job.String()), reason, Starts, Declines)
			} else {
				planned.scenarios = append(planned.scenarios, s.scenario(job))
			}
		}
		s.configs = append(s.configs, planned)
	}
}

var everyPlacement = []mpi.Placement{mpi.OneProcess, mpi.OneHost, mpi.TwoHosts}

// tooSlow is why jobs that need no data path are left out on an emulated processor.
const tooSlow = "left to the simulated machines: without KVM, only jobs on two hosts are run"

// cannotPlace says why a placement is not run here, or is empty.
func (s *subject) cannotPlace(placement mpi.Placement) string {
	switch {
	case placement == mpi.TwoHosts:
		return s.site.CannotSpanHosts()
	case s.env.Offers.Slow && s.site.CannotSpanHosts() == "":
		return tooSlow
	default:
		return ""
	}
}

func (s *subject) scenario(job mpi.Job) *scenario {
	made := &scenario{job: job}
	made.run = observe(s, job.String(), func(ctx context.Context, log *spec.Log) (*mpi.Run, error) {
		return s.site.Run(ctx, log, job)
	})
	made.fault = observe(s, job.String()+", culprit", func(ctx context.Context, log *spec.Log) (fault, error) {
		run, err := made.run.Await(log)
		if err != nil {
			return fault{}, err
		}
		return s.diagnose(ctx, log, run)
	})
	return made
}

func (s *subject) checkSelection() {
	for _, each := range s.configs {
		for _, placed := range each.scenarios {
			s.checkStarts(placed)
			s.checkDeclines(each, placed)
		}
		s.checkSelects(each)
		s.checkQuiet(each)
		s.checkPrompt(each)
		s.checkSignals(each)
		s.checkForks(each)
		s.checkMixedPolicy(each)
	}
	s.checkRefuses()
}

func (s *subject) named(scenario string) verdict.Subject {
	return verdict.Subject{Name: s.installed.Name, Case: scenario}
}

func (s *subject) check(checked requirement.Requirement, scenario string, body func(c *spec.Check)) {
	s.env.Check(checked, s.named(scenario), body)
}

func observe[T any](s *subject, what string, make func(context.Context, *spec.Log) (T, error)) *spec.Observation[T] {
	return spec.Observe(s.env, fmt.Sprintf("%s, %s", s.installed.Name, what), make)
}

// early starts an observation at once if a requirement that needs it is selected.
func early[T any](s *subject, needer requirement.Requirement, observation *spec.Observation[T]) *spec.Observation[T] {
	if s.env.Selected(needer) {
		observation.Prefetch()
	}
	return observation
}

// widest is the scenario that spans the most hosts.
func (c *config) widest() *scenario { return c.scenarios[len(c.scenarios)-1] }

// runs returns the jobs that took place, from the narrowest to the widest.
func (c *config) runs(log *spec.Log) ([]*mpi.Run, error) {
	var runs []*mpi.Run
	for _, each := range c.scenarios {
		each.run.Prefetch()
	}
	for _, each := range c.scenarios {
		run, err := each.run.Await(log)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return slices.DeleteFunc(runs, func(run *mpi.Run) bool { return run.Outcome == mpi.NoSecondHost }), nil
}

// placed ends the check if the job could not be put on two hosts.
func placed(c *spec.Check, run *mpi.Run) *mpi.Run {
	if run.Outcome == mpi.NoSecondHost {
		c.NotApplicablef("a second host needs a second node, or user namespaces, which this node forbids")
	}
	return run
}

// notUnderstood is the error for a job that ran, but whose log does not say on what.
func notUnderstood(run *mpi.Run) error {
	if run.Broke() || run.Complete || run.Outcome == mpi.Stopped && len(run.Chosen) > 0 {
		return nil
	}
	return fmt.Errorf("rdmacheck does not understand the log of %s %s (%s): it names no selected transport", run.MPI.Name, run.MPI.Version, run.Job)
}

// understood ends the check with an error unless the log says what was selected.
func understood(c *spec.Check, run *mpi.Run) *mpi.Run {
	if err := notUnderstood(placed(c, run)); err != nil {
		c.Errorf("%v", err)
	}
	return run
}
