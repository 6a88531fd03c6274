package dat

import (
	"fmt"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// sampleRegistry is listed and never opened.
const sampleRegistry = `first u2.0 nonthreadsafe default libfirst.so.2 sample.2.0 "ib0 0" ""
second u1.2 threadsafe default libsecond.so.1 sample.1.2 "ib1 0" ""
`

var sampleListing = []string{"first u2.0 nonthreadsafe", "second u1.2 threadsafe"}

func describeListing(listing probe.Listing) (lines []string) {
	for _, info := range listing.Providers {
		safety := "nonthreadsafe"
		if info.ThreadSafe != 0 {
			safety = "threadsafe"
		}
		lines = append(lines, fmt.Sprintf("%v u%d.%d %s", info.Name, info.Major, info.Minor, safety))
	}
	return lines
}

func registryRules() []libraryRule {
	const list = "dat_registry_list_providers"
	expectCount := func(c *spec.Check, seen probe.Listing) {
		c.Expect(seen.Count).To(BeEquivalentTo(len(sampleListing)), "%s gave a count of %d for a registry of %d", list, seen.Count, len(sampleListing))
	}
	return []libraryRule{
		ofLibrary(requirement.Requirement{
			ID: "dat.registry.list", Level: requirement.Must,
			Statement: "The listing gives each entry's name, API version and thread safety, and changes nothing.",
			Source:    manPage(list, "DESCRIPTION") + "; " + header("dat.h", "DAT_PROVIDER_INFO"),
		}, probe.List, func(c *spec.Check, seen [2]probe.Listing) {
			for _, listing := range seen {
				expectReturn(c, list, listing.Return, libdat.Success)
				expectCount(c, listing)
				c.Expect(describeListing(listing)).To(ConsistOf(sampleListing), "listed %q for a file that holds %q", describeListing(listing), sampleListing)
			}
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.registry.list-too-small", Level: requirement.Must,
			Statement: "A list with too few slots is an error, and the caller learns how many are needed.",
			Source:    manPage(list, "DESCRIPTION"),
		}, probe.ListIntoOne, func(c *spec.Check, seen probe.Listing) {
			expectReturn(c, list+" with one slot for two entries", seen.Return, libdat.InvalidParameter)
			expectCount(c, seen)
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.registry.list-null", Level: requirement.Must,
			Statement: "A null list is an error that still reports the size of the registry.",
			Source:    manPage(list, "DESCRIPTION"),
		}, probe.ListIntoNull, func(c *spec.Check, seen probe.Listing) {
			expectReturn(c, list+" with a null list", seen.Return, libdat.InvalidParameter)
			expectCount(c, seen)
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.registry.missing-file", Level: requirement.Must,
			Statement: "Listing a registry whose file is absent is an error.",
			Source:    manPage(list, "RETURN VALUES"),
		}, probe.ListWithoutFile, func(c *spec.Check, seen probe.Listing) {
			expectReturn(c, list+" with no dat.conf", seen.Return, libdat.InternalError)
		}),

		ofLibrary(requirement.Requirement{
			ID: "dat.open.unknown-name", Level: requirement.Must,
			Statement: "A name that the registry does not hold is refused as not found.",
			Source:    manPage("dat_ia_open", "RETURN VALUES"),
		}, probe.OpenUnknownName, returning("dat_ia_open of an unknown name", libdat.ProviderNotFound)),
	}
}
