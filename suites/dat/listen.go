package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func listenRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.psp.qualifier-in-use", Level: requirement.Must,
			Statement: "A qualifier has one listener at a time.",
			Source:    manPage("dat_psp_create", "RETURN VALUES"),
		}, locally(probe.ListenTwice), returning("a second dat_psp_create on one qualifier", libdat.QualifierInUse)),

		judged(requirement.Requirement{
			ID: "dat.psp.any", Level: requirement.Must,
			Statement: "On request, the provider picks a free qualifier and listens on it.",
			Source:    manPage("dat_psp_create_any", "DESCRIPTION") + "; " + header("dat.h", "dat_psp_create_any"),
		}, connecting(probe.ListenOnAny), func(c *spec.Check, seen [2]probe.Request) {
			c.Expect(seen[0].SentToQualifier).NotTo(Equal(seen[1].SentToQualifier), "dat_psp_create_any picked one qualifier twice")
			expectArrivals(c, seen)
		}),

		judged(requirement.Requirement{
			ID: "dat.cr.arrival", Level: requirement.Must,
			Statement: "A service point keeps listening, and raises an event for each request that says where it arrived.",
			Source:    manPage("dat_psp_create", "DESCRIPTION") + "; " + header("dat.h", "DAT_CR_ARRIVAL_EVENT_DATA"),
		}, connecting(probe.RequestTwice), expectArrivals),

		judged(requirement.Requirement{
			ID: "dat.cr.query", Level: requirement.Must,
			Statement: "A request gives its sender's address, and has no endpoint if the consumer chose to supply its own.",
			Source:    manPage("dat_cr_query", "USAGE") + "; " + header("dat.h", "DAT_CR_PARAM"),
		}, connecting(probe.QueryRequest), func(c *spec.Check, seen probe.Sender) {
			expectReturn(c, "dat_cr_query", seen.Return, libdat.Success)
			c.Expect(seen.HasAddress).To(BeTrue(), "remote_ia_address_ptr is null")
			c.Expect(seen.LocalEP).To(BeZero(), "the request has an endpoint, though the service point was made with DAT_PSP_CONSUMER_FLAG")
			if seen.Actual.Is4() {
				c.Expect(seen.Reported).To(Equal(seen.Actual), "the request is said to come from %v, and its sender's address is %v", seen.Reported, seen.Actual)
			}
		}),

		judged(requirement.Requirement{
			ID: "dat.cr.reject", Level: requirement.Must,
			Statement: "The active side can tell that the listener itself refused.",
			Source:    manPage("dat_cr_reject", "DESCRIPTION") + "; " + manPage("dat_ep_connect", "DESCRIPTION"),
		}, connecting(probe.Reject), func(c *spec.Check, seen probe.Ending) {
			expectEnding(c, "dat_cr_reject", seen, libdat.PeerRejected)
		}),
	}
}

func expectArrivals(c *spec.Check, requests [2]probe.Request) {
	for _, request := range requests {
		c.Expect(request.ServicePoint).To(Equal(request.SentToPoint), "a request's event names another service point than it was sent to")
		c.Expect(request.Qualifier).To(Equal(request.SentToQualifier), "a request's event names another qualifier than it was sent to")
	}
}
