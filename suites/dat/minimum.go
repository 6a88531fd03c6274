package dat

import (
	"fmt"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
)

const (
	requiredPrivateData = 64
	// largestPrivateData is the most that is ever sent, whatever a provider advertises.
	largestPrivateData = 1 << 16
)

var minimumPrivateData = requirement.Requirement{
	ID: "dat.private-data.minimum", Level: requirement.Must,
	Statement: "max_private_data_size is at least 64.",
	Source: manPage("dat_ia_query", "DAPL Provider Attributes") +
		`; for DAT 2.0, the standard as quoted in the ofa-general thread "uDAPL private data size issue" of August 2008.`,
	Remedy: "Use a provider that carries enough, or send the rest in a message once connected.",
}

// carriedInFull sends the advertised size once, so that advice rests on a measurement.
var carriedInFull = newTrial(basics, canConnect, func(b *bench) (probe.Delivery, *probe.Trouble) {
	return play(b, probe.OnConnect.Send, b.sized(b.limit()))
})

func minimumRule() rule {
	return ofAttributes(minimumPrivateData, func(c *spec.Check, p *provider, seen libdat.Attributes) {
		advertised := int(seen.Provider.MaxPrivateData)
		c.Observe("advertised", advertised)
		advice := ""
		if advertised < requiredPrivateData {
			advice = p.roomierProvider(c)
			c.Remedyf("%s%s", p.originOfLimit(), minimumPrivateData.Remedy)
		}
		c.Expect(advertised).To(BeNumerically(">=", requiredPrivateData),
			"advertises %d bytes of private data; DAT 2.0 requires %d.%s", advertised, requiredPrivateData, advice)
		c.Passf("advertises %d bytes", advertised)
	})
}

// roomierProvider names the provider of this run that was seen to carry the most, if that is enough.
func (p *provider) roomierProvider(c *spec.Check) string {
	if !p.env.Offers.DataPath {
		return ""
	}
	best, most := "", 0
	for _, other := range p.providers {
		found := other.lanes[basics].Get(c)[carriedInFull.experiment]
		if delivery, _ := found.seen.(probe.Delivery); found.completed() && delivery.Intact() && len(delivery.Sent) > most {
			best, most = providerName(other.Entry), len(delivery.Sent)
		}
	}
	if most < requiredPrivateData {
		return fmt.Sprintf(" No provider tested on this machine advertises and carries %d.", requiredPrivateData)
	}
	return fmt.Sprintf(" The %s provider on this machine carries %d.", best, most)
}

// originOfLimit is a sentence and a space, or "" for a vendor's provider. It
// follows dapl's dapl_ib_util.h and dapl_ib_common.h.
func (p *provider) originOfLimit() string {
	switch {
	case p.Provider == nil:
		return ""
	case p.Provider.Kind == datconf.CMA && p.Port.Transport == topology.IWARP:
		return "cma advertises InfiniBand's limit on iWARP too, where a request has more room; rdma_cm counts its length in one byte. "
	case p.Provider.Kind == datconf.CMA:
		return "An InfiniBand or RoCE connection request holds 92 bytes, of which rdma_cm keeps 36; a reply holds 196 and a rejection 148. "
	default:
		return fmt.Sprintf("The limit is a fixed field in %s's own connection message, and owes nothing to the transport. ", p.Provider.Kind)
	}
}
