package dat

import (
	"fmt"
	"slices"
	"strconv"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func oversizeRules() []rule {
	const checkFirst = "Until the provider is mended, compare every size with max_private_data_size before the call."
	return []rule{
		overloadRule(requirement.Requirement{
			ID: "dat.private-data.oversize-accept", Level: requirement.Must, Remedy: checkFirst,
			Statement: "An accept with more private data than is advertised is refused at the call or arrives intact.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION") + "; " + manPage("dat_cr_accept", "RETURN VALUES"),
		}, probe.OnAccept),

		overloadRule(requirement.Requirement{
			ID: "dat.private-data.oversize-reject", Level: requirement.Should, Remedy: checkFirst,
			Statement: "A rejection with more private data than is advertised is refused at the call or arrives intact.",
			Source:    header("dat.h", "dat_cr_reject") + "; inferred from the rule for dat_cr_accept.",
		}, probe.OnReject),

		overloadRule(requirement.Requirement{
			ID: "dat.private-data.oversize", Level: requirement.Must, Remedy: checkFirst,
			Statement: "A connection request with more private data than is advertised is refused at the call or arrives intact: no crash, no silent truncation, no success that is followed by a broken connection.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION") + "; " + header("dat.h", "truncate_flag"),
		}, probe.OnConnect),

		judged(requirement.Requirement{
			ID: "dat.private-data.oversize-refused", Level: requirement.Should, Remedy: checkFirst,
			Statement: "One byte more than is advertised is refused with DAT_INVALID_PARAMETER, by connect and by accept.",
			Source:    manPage("dat_evd_wait", "DESCRIPTION") + ", which demands it; DAT 2.0's truncate_flag may loosen that.",
		}, newTrial(privateData, canConnect|consent, oneByteTooMany), func(c *spec.Check, calls []probe.Call) {
			expectEach(c, calls, " with one byte too many", libdat.InvalidParameter)
		}),

		judged(requirement.Requirement{
			ID: "dat.private-data.negative-size", Level: requirement.Must,
			Statement: "A size of private data below zero is refused.",
			Source:    manPage("dat_ep_connect", "PARAMETERS and RETURN VALUES") + "; " + manPage("dat_cr_accept", "PARAMETERS and RETURN VALUES"),
		}, playing(privateData, canConnect|consent, probe.NegativeSize), func(c *spec.Check, calls []probe.Call) {
			expectEach(c, calls, " with a size of -1", libdat.InvalidParameter)
		}),
	}
}

// overload sends too much. Off an isolated machine it sends zeros, because scm
// can mistake the excess for an address.
func overload(b *bench, carrier probe.Carrier, size int) (probe.Delivery, *probe.Trouble) {
	key := overloadKey{carrier.Function, size}
	if _, tried := b.overloads[key]; !tried {
		scenario := carrier.OverloadWithZeros
		if b.provider.env.Offers.Isolated {
			scenario = carrier.Overload
		}
		delivery, trouble := play(b, scenario, b.sized(size))
		if b.err != nil {
			return delivery, trouble
		}
		b.overloads[key] = probe.Outcome[probe.Delivery]{Seen: delivery, Trouble: trouble}
	}
	return b.overloads[key].Seen, b.overloads[key].Trouble
}

// overloadKey lets rules share an overload, since one that is fatal costs a process.
type overloadKey struct {
	function string
	size     int
}

func oneByteTooMany(b *bench) ([]probe.Call, *probe.Trouble) {
	var calls []probe.Call
	for _, carrier := range []probe.Carrier{probe.OnConnect, probe.OnAccept} {
		delivery, trouble := overload(b, carrier, b.oversizes()[0])
		calls = append(calls, probe.Call{What: carrier.Function, Return: delivery.Return})
		if trouble != nil || delivery.Return.Type() != libdat.InvalidParameter {
			return calls, trouble
		}
	}
	return calls, nil
}

// oversizes are just past the limit, and on both sides of where a length that is kept in one byte wraps.
func (b *bench) oversizes() []int {
	limit := b.limit()
	sizes := []int{limit + 1, max(128, limit+2), 255, 256, max(300, 2*limit)}
	slices.Sort(sizes)
	return slices.DeleteFunc(slices.Compact(sizes), func(size int) bool { return size <= limit })
}

// overloading is the fate of each oversize. None is tried unless the advertised size arrives.
type overloading struct {
	advertised int
	measured   int // the size up to which everything that was tried arrived intact
	sizes      []int
	fates      []fate
}

func overloadEach(b *bench, carrier probe.Carrier) overloading {
	seen := overloading{advertised: b.limit(), measured: b.limit()}
	if largest, trouble := play(b, carrier.Send, b.sized(b.limit())); trouble != nil || !largest.Intact() {
		return seen
	}
	tooLarge := 0
	for _, size := range b.oversizes() {
		delivery, trouble := overload(b, carrier, size)
		seen.sizes = append(seen.sizes, size)
		if trouble != nil {
			seen.fates = append(seen.fates, fateOfTrouble(trouble))
			return seen // Larger sizes would only be fatal again.
		}
		seen.fates = append(seen.fates, fateOf(delivery))
		if tooLarge == 0 && delivery.Intact() {
			seen.measured = size
		} else if tooLarge == 0 {
			tooLarge = size
		}
	}
	for tooLarge-seen.measured > 1 {
		middle := (seen.measured + tooLarge) / 2
		if delivery, trouble := overload(b, carrier, middle); trouble == nil && delivery.Intact() {
			seen.measured = middle
		} else {
			tooLarge = middle
		}
	}
	return seen
}

func overloadRule(r requirement.Requirement, carrier probe.Carrier) rule {
	overloaded := newTrial(privateData, canConnect|consent, func(b *bench) (overloading, *probe.Trouble) {
		seen := overloadEach(b, carrier)
		if slices.ContainsFunc(seen.fates, func(f fate) bool { return f.harmful }) {
			b.retire() // Its memory may be corrupt.
		}
		return seen, nil
	})
	return judgedFor(r, overloaded, func(c *spec.Check, p *provider, seen overloading) {
		if len(seen.sizes) == 0 {
			c.NotApplicablef("%s does not carry even the advertised %d bytes", carrier.Function, seen.advertised)
		}
		fates := map[string]string{}
		var harms []string
		for i, size := range seen.sizes {
			fates[strconv.Itoa(size)] = seen.fates[i].name
			if seen.fates[i].harmful {
				harms = append(harms, fmt.Sprintf("%d bytes %s", size, seen.fates[i].story))
			}
		}
		c.Observe("advertised", seen.advertised)
		c.Observe("measured", seen.measured)
		c.Observe("sizes", fates)
		c.Remedyf("%s%s", p.originOfLimit(), r.Remedy)

		limits := fmt.Sprintf("%s carries %d bytes, and %d are advertised", carrier.Function, seen.measured, seen.advertised)
		c.Expect(harms).To(BeEmpty(), "%s. Beyond that, %s", limits, join(harms, "; "))
		c.Passf("%s; more does no harm", limits)
	})
}
