package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func evdRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.evd.dequeue-empty", Level: requirement.Must,
			Statement: "Polling an empty queue reports that it is empty.",
			Source:    manPage("dat_evd_dequeue", "RETURN VALUES"),
		}, locally(probe.DequeueEmpty), returning("dat_evd_dequeue on an empty queue", libdat.QueueEmpty)),

		judged(requirement.Requirement{
			ID: "dat.evd.wait-timeout", Level: requirement.Must,
			Statement: "A wait that does not reach its threshold in time expires, removes nothing and reports the queue's depth.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION"),
		}, locally(probe.WaitForTooMany), func(c *spec.Check, seen probe.ShortWait) {
			expectReturn(c, "dat_evd_wait for two events on a queue of one", seen.Return, libdat.TimeoutExpired)
			c.Expect(seen.Early).To(BeFalse(), "dat_evd_wait expired before its timeout")
			c.Expect(seen.More).To(BeEquivalentTo(1), "nmore is %d with one event queued", seen.More)
			expectAllInOrder(c, "after the wait", seen.Left)
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.bad-threshold", Level: requirement.Must,
			Statement: "A threshold below 1 or above the queue's length is refused.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION"),
		}, locally(probe.WaitWithBadThresholds), func(c *spec.Check, calls []probe.Call) {
			expectEach(c, calls, "", libdat.InvalidParameter)
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.order", Level: requirement.Must,
			Statement: "The events of one stream come out once each, in the order in which they went in.",
			Source:    manPage("dat_evd_dequeue", "DESCRIPTION and USAGE"),
		}, locally(probe.PostAndDrain), func(c *spec.Check, seen probe.Drained) {
			expectAllInOrder(c, "when polled", seen)
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.full", Level: requirement.Must,
			Statement: "A software event that does not fit is refused and not stored.",
			Source:    manPage("dat_evd_post_se", "DESCRIPTION"),
		}, locally(probe.Flood), func(c *spec.Check, seen probe.Disturbed) {
			if seen.Return == libdat.Success {
				c.NotApplicablef("the queue grows as it is filled")
			}
			expectReturn(c, "dat_evd_post_se on a full queue", seen.Return, libdat.QueueFull)
			expectAllInOrder(c, "after the refusal", seen.Left)
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.resize-keeps-events", Level: requirement.Should,
			Statement: "Enlarging a queue drops none of its events.",
			Source:    manPage("dat_evd_resize", "DESCRIPTION"),
		}, playing(apart, dataPath|objects, probe.Resize), func(c *spec.Check, queues [4]probe.Disturbed) {
			for _, seen := range queues {
				expectReturn(c, "dat_evd_resize", seen.Return, libdat.Success)
				expectAllInOrder(c, "after dat_evd_resize", seen.Left)
			}
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.single-waiter", Level: requirement.Must,
			Statement: "While one thread waits on an EVD, no other can take events from it.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION"),
		}, locally(probe.SecondWaiter), func(c *spec.Check, calls []probe.Call) {
			expectEach(c, calls, " on an EVD that has a waiter", libdat.InvalidState)
		}),

		judged(requirement.Requirement{
			ID: "dat.evd.unwaitable", Level: requirement.Must,
			Statement: "Marking an EVD unwaitable ends the current wait and refuses new ones. Polling still works.",
			Source:    manPage("dat_evd_set_unwaitable", "DESCRIPTION") + "; " + manPage("dat_evd_wait", "DESCRIPTION"),
		}, locally(probe.SetUnwaitable), func(c *spec.Check, seen probe.Unwaitable) {
			c.Expect(seen.Waiter.Returned).To(BeTrue(), "a thread stays in dat_evd_wait after dat_evd_set_unwaitable")
			expectReturn(c, "the interrupted dat_evd_wait", seen.Waiter.Return, libdat.InvalidState)
			expectReturn(c, "dat_evd_wait on an unwaitable EVD", seen.NewWait, libdat.InvalidState)
			expectAllInOrder(c, "when polled", seen.Polled)
		}),
	}
}

func expectAllInOrder(c *spec.Check, when string, seen probe.Drained) {
	posted := make([]uint64, seen.Posted)
	for i := range posted {
		posted[i] = uint64(i + 1)
	}
	c.Expect(seen.Tokens).NotTo(ContainElement(BeZero()), "%s the queue gave an event that was never posted", when)
	c.Expect(seen.Tokens).To(HaveExactElements(posted), "events 1 to %d were posted, and %s the queue gave %v and then %v", seen.Posted, when, seen.Tokens, seen.End)
}
