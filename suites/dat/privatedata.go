package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// sweepLimit is how far every size is tried. Beyond it, only the advertised size is.
const sweepLimit = 512

func privateDataRules() []rule {
	const anotherProvider = "Until the provider is mended, send no more than arrives intact, or use another provider."
	return []rule{
		minimumRule(),

		judged(requirement.Requirement{
			ID: "dat.private-data.empty", Level: requirement.Must,
			Statement: "Private data is optional: a size of zero needs no buffer.",
			Source:    manPage("dat_ep_connect", "PARAMETERS") + "; " + manPage("dat_cr_accept", "PARAMETERS"),
		}, playing(privateData, canConnect, probe.ConnectWithoutData), expectConnection),

		judged(requirement.Requirement{
			ID: "dat.private-data.passive-event-empty", Level: requirement.Must,
			Statement: "The passive side's own connection event carries no private data.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION"),
		}, withSomeData(probe.PassiveEventSize), func(c *spec.Check, size int32) {
			c.Expect(size).To(BeZero(), "the passive side's event has private_data_size %d", size)
		}),

		judged(requirement.Requirement{
			ID: "dat.private-data.lifetime", Level: requirement.Must,
			Statement: "The private data of an accept stays readable on the active side after a disconnect.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION"),
		}, withSomeData(probe.ReadAfterDisconnect), func(c *spec.Check, seen [2][]byte) {
			if len(seen[0]) == 0 {
				c.NotApplicablef("no private data arrived; see dat.private-data.accept")
			}
			c.Expect(seen[1]).To(Equal(seen[0]), "the private data changed when the connection ended")
		}),

		sweepRule(requirement.Requirement{
			ID: "dat.private-data.round-trip", Level: requirement.Must, Remedy: anotherProvider,
			Statement: "With a connection request, every size of private data up to the advertised one arrives intact.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION") + "; " + header("dat.h", "DAT_CR_PARAM"),
		}, probe.OnConnect),

		sweepRule(requirement.Requirement{
			ID: "dat.private-data.accept", Level: requirement.Must, Remedy: anotherProvider,
			Statement: "With an accept, every size of private data up to the advertised one arrives intact.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION") + "; " + manPage("dat_cr_accept", "DESCRIPTION"),
		}, probe.OnAccept),

		sweepRule(requirement.Requirement{
			ID: "dat.private-data.reject", Level: requirement.Should, Remedy: anotherProvider,
			Statement: "With a rejection, every size of private data up to the advertised one arrives intact.",
			Source:    header("dat.h", "dat_cr_reject") + "; inferred from the prototype, which states no limit.",
		}, probe.OnReject),
	}
}

func withSomeData[T any](scenario probe.Scenario[T]) trial[T] {
	return newTrial(privateData, canConnect, func(b *bench) (T, *probe.Trouble) {
		return play(b, scenario, b.sized(min(16, b.limit())))
	})
}

// sweep is the deliveries up to the advertised size, or up to the first that was not intact.
type sweep struct {
	advertised int
	deliveries []probe.Delivery
}

func sweepRule(r requirement.Requirement, carrier probe.Carrier) rule {
	swept := newTrial(privateData, canConnect, func(b *bench) (sweep, *probe.Trouble) {
		seen := sweep{advertised: b.limit()}
		var trouble *probe.Trouble
		seen.deliveries, trouble = play(b, carrier.Sweep, b.sized(min(seen.advertised, sweepLimit)))
		if trouble == nil && len(seen.deliveries) == sweepLimit && seen.advertised > sweepLimit {
			var largest probe.Delivery
			largest, trouble = play(b, carrier.Send, b.sized(seen.advertised))
			seen.deliveries = append(seen.deliveries, largest)
		}
		return seen, trouble
	})
	return judgedFor(r, swept, func(c *spec.Check, p *provider, seen sweep) {
		c.Observe("advertised", seen.advertised)
		if len(seen.deliveries) == 0 {
			c.NotApplicablef("the provider advertises no private data; see dat.private-data.minimum")
		}
		if carrier.Function == probe.OnConnect.Function {
			last := seen.deliveries[len(seen.deliveries)-1]
			p.tabulate(c, p.Entry, p.Placement, carrying(seen.advertised, last.Intact()))
		}
		c.Observe("carried", 0)
		for _, delivery := range seen.deliveries {
			c.Expect(delivery.Intact()).To(BeTrue(), "advertises %d bytes of private data, but given to %s, %d bytes %s",
				seen.advertised, carrier.Function, len(delivery.Sent), fateOf(delivery).story)
			c.Observe("carried", len(delivery.Sent))
		}
		c.Passf("1 to %d bytes arrive intact", seen.advertised)
	})
}
