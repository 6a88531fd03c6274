package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func openRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.open.async-evd", Level: requirement.Must,
			Statement: "Given a null EVD handle, the provider makes the asynchronous EVD, no shorter than was asked and with no notification object.",
			Source:    manPage("dat_ia_open", "DESCRIPTION"),
		}, locally(probe.OpenAsyncEVD), func(c *spec.Check, seen probe.AsyncEVD) {
			c.Expect(seen.Handle).NotTo(BeZero(), "dat_ia_open made no asynchronous EVD")
			expectReturn(c, "dat_evd_query on the asynchronous EVD", seen.Query, libdat.Success)
			c.Expect(seen.Length).To(BeNumerically(">=", seen.AskedLength), "the asynchronous EVD holds %d events, where %d were asked for", seen.Length, seen.AskedLength)
			c.Expect(seen.CNO).To(BeZero(), "the asynchronous EVD has a notification object")
		}),

		judged(requirement.Requirement{
			ID: "dat.open.twice", Level: requirement.Must,
			Statement: "An adapter can be open several times at once, each time under its own handle.",
			Source:    manPage("dat_ia_open", "DESCRIPTION and USAGE"),
		}, locally(probe.OpenTwice), func(c *spec.Check, seen probe.SecondOpen) {
			expectReturn(c, "a second dat_ia_open", seen.Return, libdat.Success)
			c.Expect(seen.SameHandle).To(BeFalse(), "a second dat_ia_open gave the first one's handle")
			expectReturn(c, "dat_ia_query on one instance, after the other was closed,", seen.QueryAfter, libdat.Success)
		}),

		judged(requirement.Requirement{
			ID: "dat.query.same-across-opens", Level: requirement.Must,
			Statement: "An adapter's attributes do not depend on which open instance is asked.",
			Source:    manPage("dat_ia_query", "Interface Adapter Attributes"),
		}, locally(probe.QueryTwoInstances), func(c *spec.Check, seen [2]libdat.IAAttr) {
			seen[0].Address, seen[1].Address = 0, 0 // Each instance may have its own copy.
			c.Expect(seen[0]).To(Equal(seen[1]), "two instances of the adapter report different names, versions or limits")
		}),

		returnEncodingRule(),
	}
}
