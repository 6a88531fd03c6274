package dat

import (
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// rule is a requirement on every provider that opens, and the spec that judges it.
type rule struct {
	requirement.Requirement
	experiment *experiment
	judge      func(c *spec.Check, p *provider)
}

// judged makes a rule that judges what one experiment saw. A crash or a hang
// fails the rule before judge is called.
func judged[T any](r requirement.Requirement, by trial[T], judge func(c *spec.Check, seen T)) rule {
	return judgedFor(r, by, func(c *spec.Check, _ *provider, seen T) { judge(c, seen) })
}

// judgedFor is judged for a spec that must also know the provider.
func judgedFor[T any](r requirement.Requirement, by trial[T], judge func(c *spec.Check, p *provider, seen T)) rule {
	if r.Remedy == "" {
		r.Remedy = providersFault
	}
	return rule{Requirement: r, experiment: by.experiment, judge: func(c *spec.Check, p *provider) {
		judge(c, p, by.seen(c, p))
	}}
}

const providersFault = "This is for the provider's maintainers to mend; the evidence shows what it did. Until then, do not rely on this behaviour, or use another provider."

// manPage cites one of the uDAPL 1.2 man pages, which are derived from that
// specification. The text of DAT 2.0 is not to hand.
func manPage(function, heading string) string {
	return "uDAPL 1.2 man page " + function + "(3DAT), " + heading
}

// header cites one of DAT 2.0's headers.
func header(file, symbol string) string {
	return "DAT 2.0 header " + file + ", " + symbol
}

// lane is a series of experiments that share a probe process. Lanes run side by side.
type lane string

const (
	basics      lane = "basics" // what the other lanes depend on
	calls       lane = "calls"
	apart       lane = "apart" // what needs or spoils a process of its own
	privateData lane = "private data"
	faults      lane = "faults" // on a spare machine
)

// need is what an experiment asks of the provider and the machine, beyond opening.
type need uint

const (
	dataPath   need = 1 << iota // the adapter is not simulated
	objects                     // dat.create holds
	connection                  // dat.connect holds
	consent                     // the machine is isolated, or the user allows harm
	isolation                   // the machine is isolated
	netdev                      // the entry is known to lead to an interface with an IPv4 address
)

// experiment is one or more scenarios, played for each provider.
type experiment struct {
	lane  lane
	needs need
	run   func(b *bench) (seen any, trouble *probe.Trouble)
}

// trial is an experiment that sees a T.
type trial[T any] struct{ *experiment }

func newTrial[T any](in lane, needs need, run func(b *bench) (T, *probe.Trouble)) trial[T] {
	return trial[T]{&experiment{lane: in, needs: needs, run: func(b *bench) (any, *probe.Trouble) { return run(b) }}}
}

func playing[T any](in lane, needs need, scenario probe.Scenario[T]) trial[T] {
	return newTrial(in, needs, func(b *bench) (T, *probe.Trouble) { return play(b, scenario, b.job) })
}

// locally plays a scenario that needs one adapter.
func locally[T any](scenario probe.Scenario[T]) trial[T] {
	return playing(calls, dataPath|objects, scenario)
}

// connecting plays a scenario that needs two sides.
func connecting[T any](scenario probe.Scenario[T]) trial[T] {
	return playing(calls, canConnect, scenario)
}

const canConnect = dataPath | objects | connection

// seen returns what the trial saw, or ends the check with why it saw nothing.
func (t trial[T]) seen(c *spec.Check, p *provider) T {
	found := p.lanes[t.lane].Get(c)[t.experiment]
	if found.skipped != "" {
		c.NotApplicablef("%s", found.skipped)
	}
	if found.err != nil {
		c.Errorf("%v", found.err)
	}
	if found.trouble != nil && !p.env.Offers.DataPath {
		c.NotApplicablef("%s, which may be the simulator's doing", found.trouble.Detail)
	}
	if found.trouble != nil {
		p.explain(c, t.experiment, found.trouble)
	}
	return found.seen.(T)
}
