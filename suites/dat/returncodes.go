package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func returnCodeRules() []libraryRule {
	return []libraryRule{
		ofLibrary(requirement.Requirement{
			ID: "dat.return.null-handle", Level: requirement.Must,
			Statement: "A null handle is refused as invalid.",
			Source:    "uDAPL 1.2 man pages dat_ia_query, dat_ia_close, dat_pz_free, dat_evd_free and dat_ep_free(3DAT), RETURN VALUES",
		}, probe.NullHandles, func(c *spec.Check, calls []probe.Call) {
			expectEach(c, calls, " on DAT_HANDLE_NULL", libdat.InvalidHandle)
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.strerror.known", Level: requirement.Must,
			Statement: "dat_strerror translates every type and subtype that DAT defines.",
			Source:    manPage("dat_strerror", "DESCRIPTION") + "; " + header("dat_error.h", "DAT_RETURN_TYPE and DAT_RETURN_SUBTYPE"),
		}, probe.DescribeDefined, func(c *spec.Check, seen probe.Undescribed) {
			untranslated := len(seen.Types) + len(seen.Subtypes)
			c.Observe("untranslated", untranslated)
			c.Expect(untranslated).To(BeZero(), "dat_strerror does not translate the types [%s] or the subtypes %d", join(seen.Types, " "), seen.Subtypes)
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.strerror.unknown", Level: requirement.Must,
			Statement: "dat_strerror refuses a code that DAT does not define.",
			Source:    manPage("dat_strerror", "DESCRIPTION"),
		}, probe.DescribeUndefined, returning("dat_strerror of an undefined code", libdat.InvalidParameter)),
	}
}

func returnEncodingRule() rule {
	return judged(requirement.Requirement{
		ID: "dat.return.encoding", Level: requirement.Should,
		Statement: "A failure has the error class bit set.",
		Source:    header("dat_error.h", "DAT_CLASS_ERROR") + "; inferred from the layout of DAT_RETURN.",
		Remedy:    "This is for the provider's maintainers to mend. Until then, compare with DAT_SUCCESS, and do not test the error bit.",
	}, locally(probe.Failures), func(c *spec.Check, calls []probe.Call) {
		for _, call := range calls {
			if call.Return != libdat.Success {
				c.Expect(call.Return&libdat.ClassError).NotTo(BeZero(), "%s returned %v without DAT_CLASS_ERROR", call.What, call.Return)
			}
		}
	})
}
