package dat

import (
	"fmt"
	"strings"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
)

// Open is checked on every entry. The other rules on providers depend on it.
var Open = requirement.Requirement{
	ID: "dat.open", Level: requirement.Must,
	Statement: "An entry whose hardware is present opens.",
	Source:    manPage("dat_ia_open", "DESCRIPTION") + "; " + header("dat.h", "dat_ia_openv") + ". The condition on hardware is rdmacheck's.",
	Remedy:    "Read what the provider printed, in the evidence. DAPL_DBG_TYPE=0xffff makes dapl's providers say more.",
}

func (e *entry) judgeOpen(c *spec.Check) {
	e.identify(c)
	if e.unopened != "" {
		c.NotApplicablef("%s", e.unopened)
	}
	outcome := e.openings.Get(c)[e]
	if opened(outcome) {
		if !e.env.Selected(connect) || !e.env.Offers.DataPath {
			e.tabulate(c, e.Entry, e.Placement, opensOnly)
		}
		c.Passf("opens")
		return
	}

	symptom := fmt.Sprintf("dat_ia_open returned %v", outcome.Seen.Return)
	if outcome.Trouble != nil {
		symptom = outcome.Trouble.Detail
		c.Observe("trouble", string(outcome.Trouble.Kind))
	} else {
		c.Observe("returned", outcome.Seen.Return.Type().String())
	}

	why := e.diagnose(outcome.Seen)
	declined := outcome.Trouble == nil && why.name == ""
	switch {
	// Nobody has asked for a port that is down, or for rdmacheck's own entry for an unused interface.
	case why.name == noAddress && outcome.Trouble == nil && (e.generated || !e.Port.Active()):
		c.NotApplicablef("%s; %s", e.Reason, symptom)
	case declined && e.Obstacle == datconf.PortDown:
		c.NotApplicablef("%s; %s", e.Reason, symptom)
	case why.name == "" && !e.env.Offers.DataPath:
		c.NotApplicablef("%s, which may be the simulator's doing", symptom)
	case declined && e.Obstacle == datconf.WrongLink && e.generated:
		e.tabulate(c, e.Entry, e.Placement, declines)
		c.NotApplicablef("%s, and it rightly does not open: %s", e.Reason, symptom)
	case why.name == "" && e.Obstacle == datconf.WrongLink:
		why = cause{"wrong link", e.Reason, useGenerated}
	}
	if e.Mistake == nil && why.name != noAddress {
		e.tabulate(c, e.Entry, e.Placement, failsToOpen)
	}
	if why.name == "" && outcome.Trouble != nil {
		c.Failf("%s", symptom)
	}
	if why.name == "" {
		c.Failf("%s, though rdmacheck sees nothing wrong with the entry, its library or its device", symptom)
	}
	c.Observe("cause", why.name)
	c.Remedyf("%s", why.remedy)
	c.Failf("%s (%s)%s", why.explanation, symptom, e.correction())
}

// cause is why an entry does not open, which the return code alone cannot tell.
type cause struct {
	name, explanation, remedy string
}

const noAddress = "no address"

const useGenerated = "Use an entry that `rdmacheck datconf generate` prints."

func (e *entry) diagnose(seen probe.Opening) cause {
	library := e.Placement.Library
	switch {
	case e.API.Major != 2:
		explanation := fmt.Sprintf("the entry is for DAT %v, so DAT 2.0 programs do not find it", e.API)
		if !library.Loads() {
			explanation += ", and " + library.Problem
		}
		if e.Mistake != nil {
			explanation += "; also, " + e.Mistake.Problem
		}
		return cause{"wrong version", explanation, useGenerated}
	case library.State == datconf.LibraryMissing:
		return cause{"missing library", library.Problem, "Install the library, or remove the entry."}
	case library.State != datconf.LibraryUsable:
		return cause{"unusable library", library.Problem, "Reinstall the provider, or correct the entry's library."}
	case seen.LoadError != "":
		return cause{"unusable library", "the library does not load: " + seen.LoadError, "Install what the library needs, or rebuild it against this stack."}
	case e.Mistake != nil:
		return cause{"wrong parameters", e.Mistake.Problem, "Correct ia_params. `rdmacheck datconf fix` does it for a whole file."}
	}
	for _, node := range deviceNodes(e.env.Topology, e.Placement) {
		switch node.Access {
		case topology.Denied:
			return cause{"no permission", "this user may not open " + node.Path, "Make it readable and writable for this user, as rdma-core's udev rules do."}
		case topology.Missing:
			return cause{"no device node", node.Path + " does not exist", "Have udev create it, or pass /dev/infiniband into the container."}
		case topology.Usable:
		}
	}
	if e.Obstacle == datconf.NoAddress || e.Obstacle == datconf.OnlyIPv6 {
		return cause{noAddress, e.Reason, "Give the interface an IPv4 address."}
	}
	return cause{}
}

// correction gives the line to write, where that is known.
func (e *entry) correction() string {
	if e.Mistake == nil || e.Mistake.Corrected == nil || e.API.Major != 2 {
		return ""
	}
	advice := ". Write: "
	if !e.Mistake.Certain {
		advice = ". Write, for example: "
	}
	return advice + strings.TrimSpace(e.Mistake.Corrected.String())
}
