package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func closeRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.close.no-leak", Level: requirement.Must,
			Statement: "Opening and closing an adapter again and again leaves no descriptors or threads behind.",
			Source:    manPage("dat_ia_close", "USAGE"),
		}, closing(probe.CloseRepeatedly), func(c *spec.Check, after [4]probe.Usage) {
			// What a library sets up once is no leak, so only the least growth counts.
			descriptors, threads := after[1].Descriptors-after[0].Descriptors, after[1].Threads-after[0].Threads
			for i := 2; i < len(after); i++ {
				descriptors = min(descriptors, after[i].Descriptors-after[i-1].Descriptors)
				threads = min(threads, after[i].Threads-after[i-1].Threads)
			}
			c.Observe("descriptors", max(0, descriptors))
			c.Expect(descriptors).To(BeNumerically("<=", 0), "each open and close leaves %d more descriptors open", descriptors)
			c.Expect(threads).To(BeNumerically("<=", 0), "each open and close leaves %d more threads running", threads)
		}),

		judged(requirement.Requirement{
			ID: "dat.close.graceful", Level: requirement.Must,
			Statement: "A graceful close works once the consumer has freed its own objects.",
			Source:    manPage("dat_ia_close", "DESCRIPTION"),
		}, closing(probe.CloseGracefully), returning("a graceful dat_ia_close", libdat.Success)),

		judged(requirement.Requirement{
			ID: "dat.close.abrupt", Level: requirement.Must,
			Statement: "An abrupt close succeeds whatever is still allocated.",
			Source:    manPage("dat_ia_close", "DESCRIPTION and USAGE"),
		}, closing(probe.CloseAbruptly), returning("an abrupt dat_ia_close", libdat.Success)),

		judged(requirement.Requirement{
			ID: "dat.close.graceful-refuses-when-busy", Level: requirement.Must,
			Statement: "While one of the consumer's objects remains, a graceful close fails and leaves the adapter open.",
			Source:    manPage("dat_ia_close", "DESCRIPTION"),
		}, closing(probe.CloseWhileBusy), func(c *spec.Check, seen probe.Refusal) {
			expectReturn(c, "a graceful dat_ia_close with a protection zone left", seen.First, libdat.InvalidState)
			expectReturn(c, "dat_ia_query after the refused close", seen.Afterwards, libdat.Success)
		}),

		judged(requirement.Requirement{
			ID: "dat.close.bad-flags", Level: requirement.Must,
			Statement: "A close flag that DAT does not define is refused.",
			Source:    manPage("dat_ia_close", "RETURN VALUES"),
		}, closing(probe.CloseWithBadFlags), returning("dat_ia_close with flags 0x7f", libdat.InvalidParameter)),

		judged(requirement.Requirement{
			ID: "dat.close.abrupt-wakes-waiters", Level: requirement.Must,
			Statement: "An abrupt close releases the threads that are blocked on the adapter's EVDs, with DAT_ABORT.",
			Source:    manPage("dat_ia_close", "DESCRIPTION"),
			Remedy:    "This is for the provider's maintainers to mend. Until then, release waiters with dat_evd_set_unwaitable before closing.",
		}, closing(probe.CloseWithWaiter), func(c *spec.Check, seen probe.InterruptedWait) {
			c.Expect(seen.Call.Returned).To(BeTrue(), "an abrupt dat_ia_close hangs while a thread is in dat_evd_wait")
			c.Expect(seen.Waiter.Returned).To(BeTrue(), "a thread stays in dat_evd_wait after an abrupt dat_ia_close")
			expectReturn(c, "the interrupted dat_evd_wait", seen.Waiter.Return, libdat.Abort)
		}),
	}
}

// closing plays a scenario where nothing else holds the adapter open.
func closing[T any](scenario probe.Scenario[T]) trial[T] {
	return playing(apart, dataPath|objects, scenario)
}
