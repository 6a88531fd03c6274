package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func connectRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.connect.wrong-state", Level: requirement.Must,
			Statement: "Only an unconnected endpoint can start a connection.",
			Source:    manPage("dat_ep_connect", "RETURN VALUES"),
		}, connecting(probe.ConnectAgain), returning("dat_ep_connect on a connected endpoint", libdat.InvalidState)),

		judged(requirement.Requirement{
			ID: "dat.connect.no-listener", Level: requirement.Must,
			Statement: "A request to a qualifier that nobody listens on fails, and not as a peer's refusal does.",
			Source:    manPage("dat_ep_connect", "DESCRIPTION"),
		}, connecting(probe.ConnectToNobody), func(c *spec.Check, seen probe.Ending) {
			expectEnding(c, "dat_ep_connect to a qualifier without a listener", seen, libdat.NonPeerRejected)
		}),

		judged(requirement.Requirement{
			ID: "dat.connect.unreachable", Level: requirement.Must,
			Statement: "A request to a host that does not exist is refused, or ends as unreachable or timed out.",
			Source:    manPage("dat_ep_connect", "DESCRIPTION") + ", whose rules for a silent host overlap.",
		}, playing(calls, canConnect|isolation, probe.ConnectToAbsentHost), func(c *spec.Check, seen *probe.Ending) {
			switch {
			case seen == nil:
				c.NotApplicablef("the provider's addresses are not IPv4, so rdmacheck cannot make one up")
			case seen.Return.Type() == libdat.InvalidAddress:
				c.Passf("refused at the call")
			default:
				expectEnding(c, "dat_ep_connect to an absent host", *seen, libdat.Unreachable, libdat.TimedOut)
			}
		}),

		judged(requirement.Requirement{
			ID: "dat.connect.timeout", Level: requirement.Must,
			Statement: "A request that is left unanswered ends when the caller's timeout runs out.",
			Source:    manPage("dat_ep_connect", "DESCRIPTION"),
		}, connecting(probe.ConnectAndWait), func(c *spec.Check, seen probe.Expiry) {
			expectEnding(c, "a request that the listener ignored", seen.Ending, libdat.TimedOut)
			c.Expect(seen.Early).To(BeFalse(), "the request timed out before half its timeout had passed")
		}),

		judged(requirement.Requirement{
			ID: "dat.cr.late-accept", Level: requirement.Must,
			Statement: "An accept that comes after the active side gave up is reported as failed.",
			Source:    manPage("dat_cr_accept", "DESCRIPTION"),
		}, connecting(probe.AcceptTooLate), func(c *spec.Check, seen probe.Ending) {
			expectEnding(c, "dat_cr_accept of a request that had timed out", seen, libdat.AcceptCompletionError)
		}),
	}
}
