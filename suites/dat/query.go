package dat

import (
	"fmt"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// streams names the rows and columns of evd_stream_merging_supported.
var streams = [6]string{"software", "connection request", "DTO", "connection", "RMR bind", "asynchronous"}

func queryRules() []rule {
	const merging = "the comment above struct dat_provider_attr"
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.query", Level: requirement.Must,
			Statement: "A query gives the attributes that were asked for, and the asynchronous EVD.",
			Source:    manPage("dat_ia_query", "PARAMETERS and DESCRIPTION"),
		}, queried, func(c *spec.Check, seen probe.Description) {
			expectReturn(c, "dat_ia_query", seen.Return, libdat.Success)
			c.Expect(seen.Adapter.Address).NotTo(BeZero(), "ia_address_ptr is null")
			c.Expect(seen.Async).To(Equal(seen.Opened), "dat_ia_query gave another asynchronous EVD than dat_ia_open did")
		}),

		ofAttributes(requirement.Requirement{
			ID: "dat.query.adapter-name", Level: requirement.Must,
			Statement: "The adapter reports the name that it was opened under.",
			Source:    manPage("dat_ia_query", "Interface Adapter Attributes"),
		}, func(c *spec.Check, p *provider, seen libdat.Attributes) {
			c.Expect(seen.Adapter.AdapterName.String()).To(Equal(p.Name), "adapter_name is %q, not the name given to dat_ia_open", seen.Adapter.AdapterName)
		}),

		ofAttributes(requirement.Requirement{
			ID: "dat.query.matches-registry", Level: requirement.Should,
			Statement: "The provider's API version and thread safety agree with its entry.",
			Source:    manPage("dat_ia_query", "DAPL Provider Attributes") + "; inferred, since both describe one library.",
			Remedy:    "Give the entry the version and the thread safety that the provider reports.",
		}, func(c *spec.Check, p *provider, seen libdat.Attributes) {
			version := fmt.Sprintf("%d.%d", seen.Provider.Major, seen.Provider.Minor)
			c.Expect(version).To(Equal(p.API.String()), "the provider implements DAT %s, and its entry says %v", version, p.API)
			threadSafe := seen.Provider.ThreadSafe != 0
			c.Expect(threadSafe).To(Equal(p.ThreadSafe), "is_thread_safe is %t, and the entry says otherwise", threadSafe)
		}),

		ofAttributes(requirement.Requirement{
			ID: "dat.query.alignment", Level: requirement.Must,
			Statement: "The preferred buffer alignment divides DAT_OPTIMAL_ALIGNMENT.",
			Source:    manPage("dat_ia_query", "DAPL Provider Attributes") + "; " + header("dat_platform_specific.h", "DAT_OPTIMAL_ALIGNMENT"),
		}, func(c *spec.Check, _ *provider, seen libdat.Attributes) {
			alignment := seen.Provider.Alignment
			divides := alignment != 0 && libdat.OptimalAlignment%alignment == 0
			c.Expect(divides).To(BeTrue(), "optimal_buffer_alignment is %d, which does not divide %d", alignment, libdat.OptimalAlignment)
		}),

		ofAttributes(requirement.Requirement{
			ID: "dat.query.stream-merging-diagonal", Level: requirement.Must,
			Statement: "Each kind of event stream is reported as able to share an EVD with its own kind.",
			Source:    header("udat.h", merging),
		}, func(c *spec.Check, _ *provider, seen libdat.Attributes) {
			for i, stream := range streams {
				c.Expect(seen.Provider.StreamMerging[i][i]).NotTo(BeZero(), "reports that two %s streams cannot share an EVD", stream)
			}
		}),

		ofAttributes(requirement.Requirement{
			ID: "dat.query.stream-merging", Level: requirement.Should,
			Statement: "Any two kinds of event stream can share an EVD.",
			Source:    manPage("dat_ia_query", "DAPL Provider Attributes") + "; " + header("udat.h", merging),
			Remedy:    "Give each kind of event an EVD of its own.",
		}, func(c *spec.Check, _ *provider, seen libdat.Attributes) {
			var apart []string
			for i := range streams {
				for j := range i {
					if seen.Provider.StreamMerging[i][j] == 0 || seen.Provider.StreamMerging[j][i] == 0 {
						apart = append(apart, streams[j]+" with "+streams[i])
					}
				}
			}
			c.Expect(apart).To(BeEmpty(), "cannot merge these event streams: %s", join(apart, ", "))
		}),
	}
}

// ofAttributes makes a rule on what a successful query gave.
func ofAttributes(r requirement.Requirement, judge func(c *spec.Check, p *provider, seen libdat.Attributes)) rule {
	return judgedFor(r, queried, func(c *spec.Check, p *provider, seen probe.Description) {
		if seen.Return != libdat.Success {
			c.NotApplicablef("dat_ia_query fails; see dat.query")
		}
		judge(c, p, seen.Attributes)
	})
}
