package dat

import (
	"fmt"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// The experiments that others depend on.
var (
	queried   = playing(basics, 0, probe.Query)
	created   = playing(basics, dataPath, probe.Create)
	connected = playing(basics, dataPath|objects, probe.Connect)
)

var connect = requirement.Requirement{
	ID: "dat.connect", Level: requirement.Must,
	Statement: "Two endpoints of an entry that opens can connect, and both sides are told.",
	Source:    manPage("dat_ep_connect", "DESCRIPTION") + "; " + manPage("dat_cr_accept", "DESCRIPTION"),
	Remedy:    "Check the path between the two sides with `rdmacheck run --suite fabric`. scm also needs TCP between them.",
}

func basicRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.create", Level: requirement.Must,
			Statement: "An open adapter gives a protection zone, event dispatchers, an endpoint and a service point.",
			Source:    header("dat.h", "dat_pz_create, dat_ep_create and dat_psp_create") + "; " + header("udat.h", "dat_evd_create"),
			Remedy:    "If the locked-memory limit is low, raise it: see fabric.memlock.",
		}, created, func(c *spec.Check, _ struct{}) {
			c.Passf("creates them all")
		}),

		judgedFor(connect, connected, func(c *spec.Check, p *provider, seen probe.Connection) {
			if !bothEstablished(seen) {
				p.failToConnect(c, fmt.Sprintf("the active side got %v and the passive side %v", seen.Active.Event, seen.Passive.Event))
			}
			p.tabulate(c, p.Entry, p.Placement, connects)
			expectConnection(c, seen)
		}),
	}
}

func expectConnection(c *spec.Check, seen probe.Connection) {
	expectEnding(c, "dat_ep_connect", seen.Active, libdat.Established)
	expectEnding(c, "dat_cr_accept", seen.Passive, libdat.Established)
}

func bothEstablished(seen probe.Connection) bool {
	return seen.Active.Event == libdat.Established && seen.Passive.Event == libdat.Established
}

func established(found finding) bool {
	return found.completed() && bothEstablished(found.seen.(probe.Connection))
}

func (p *provider) failToConnect(c *spec.Check, symptom string) {
	p.tabulate(c, p.Entry, p.Placement, failsToConnect)
	if p.Obstacle == datconf.WrongLink {
		c.Remedyf("The provider should refuse to open on this link. %s", useGenerated)
		c.Failf("opens, but %s: %s", p.Reason, symptom)
	}
	if p.env.Peer != nil {
		c.Failf("opens, but does not connect to %s: %s", p.env.Peer.Name(), symptom)
	}
	c.Failf("opens, but does not connect: %s", symptom)
}
