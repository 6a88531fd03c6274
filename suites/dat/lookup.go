package dat

import (
	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// lookupRules are on the registry, but mean something only with an entry that opens.
func lookupRules() []rule {
	const (
		list   = "dat_registry_list_providers"
		remedy = "This is for libdat2's maintainers to mend. Until then, ask for exactly the version and thread safety that the entry has."
	)
	mismatched := playing(calls, 0, probe.OpenMismatched)
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.registry.version-mismatch", Level: requirement.Must, Remedy: remedy,
			Statement: "An entry with another major version, or a lower minor version than was asked for, is not a match.",
			Source:    manPage(list, "DESCRIPTION"),
		}, mismatched, func(c *spec.Check, seen probe.Mismatches) {
			expectReturn(c, "dat_ia_openv for the next major version", seen.Major, libdat.ProviderNotFound)
			expectReturn(c, "dat_ia_openv for a higher minor version", seen.Minor, libdat.ProviderNotFound)
		}),

		judgedFor(requirement.Requirement{
			ID: "dat.registry.thread-safety", Level: requirement.Must, Remedy: remedy,
			Statement: "A request for a thread-safe provider is not served by an entry that is not one.",
			Source:    manPage(list, "DESCRIPTION"),
		}, mismatched, func(c *spec.Check, p *provider, seen probe.Mismatches) {
			if p.ThreadSafe {
				c.NotApplicablef("the entry is thread-safe")
			}
			expectReturn(c, "dat_ia_openv for a thread-safe provider", seen.ThreadSafe, libdat.ProviderNotFound)
		}),

		judgedFor(requirement.Requirement{
			ID: "dat.registry.not-found-subtype", Level: requirement.Should, Remedy: remedy,
			Statement: "A failed lookup says which part of the key did not match.",
			Source:    header("dat_error.h", "DAT_RETURN_SUBTYPE") + "; inferred from the subtypes' names.",
		}, mismatched, func(c *spec.Check, p *provider, seen probe.Mismatches) {
			expect := func(part string, got, want libdat.Return, name string) {
				c.Expect(got.Subtype()).To(Equal(want), "a wrong %s gave subtype %d, not %s (%d)", part, got.Subtype(), name, want)
			}
			expect("name", seen.Name, libdat.NameNotRegistered, "DAT_NAME_NOT_REGISTERED")
			expect("major version", seen.Major, libdat.MajorNotFound, "DAT_MAJOR_NOT_FOUND")
			expect("minor version", seen.Minor, libdat.MinorNotFound, "DAT_MINOR_NOT_FOUND")
			if !p.ThreadSafe {
				expect("thread safety", seen.ThreadSafe, libdat.ThreadSafetyNotFound, "DAT_THREAD_SAFETY_NOT_FOUND")
			}
		}),

		judgedFor(requirement.Requirement{
			ID: "dat.registry.newer-minor", Level: requirement.Should, Remedy: remedy,
			Statement: "Without an exact match, an entry with a higher minor version serves the request.",
			Source:    manPage(list, "DESCRIPTION") + ", which permits it.",
		}, playing(calls, dataPath, probe.OpenNewerMinor), func(c *spec.Check, p *provider, seen libdat.Return) {
			if len(p.Name+probe.NewerSuffix) > datconf.MaxNameLength {
				c.NotApplicablef("the entry's name is too long to make a second entry from")
			}
			expectReturn(c, "dat_ia_openv, with only the next minor version registered,", seen, libdat.Success)
		}),

		judged(requirement.Requirement{
			ID: "dat.registry.provider-symbols", Level: requirement.Must,
			Statement: "A provider library exports both dat_provider_init and dat_provider_fini.",
			Source:    header("dat_registry.h", "DAT_PROVIDER_INIT_FUNC_STR and DAT_PROVIDER_FINI_FUNC_STR") + "; " + manPage("dat_provider_init", "DESCRIPTION"),
		}, playing(calls, 0, probe.MissingSymbols), func(c *spec.Check, missing []string) {
			c.Expect(missing).To(BeEmpty(), "the library does not export %s", join(missing, " or "))
		}),
	}
}
