package dat

import "rdmacheck/harness/probe/dat/libdat"

// Listing is what dat_registry_list_providers gave.
type Listing struct {
	Return    libdat.Return
	Count     int32 // -1 if left unset
	Providers []libdat.ProviderInfo
}

func (s *session) list(room int) (listing Listing) {
	listing.Providers, listing.Count, listing.Return = s.lib.ListProviders(room)
	return listing
}

// List lists the registry twice, with room to spare.
var List = define("list", 0, func(s *session) [2]Listing {
	return [2]Listing{s.list(8), s.list(8)}
})

// ListIntoOne lists the registry with room for one entry.
var ListIntoOne = define("list-into-one", 0, func(s *session) Listing { return s.list(1) })

// ListIntoNull lists the registry into a null list.
var ListIntoNull = define("list-into-null", 0, func(s *session) Listing { return s.list(0) })

// ListWithoutFile lists the registry. Run it where dat.conf does not exist.
var ListWithoutFile = define("list-without-file", 0, func(s *session) Listing { return s.list(8) })

func (s *session) tryOpen(key libdat.Key) libdat.Return {
	_, _, ret := s.lib.IAOpen(key, queueLength)
	return ret
}

const unknownName = "rdmacheck-no-such-adapter"

// OpenUnknownName opens a name that no registry holds.
var OpenUnknownName = define("open-unknown-name", 0, func(s *session) libdat.Return {
	return s.tryOpen(libdat.Key{Name: unknownName, Major: 2})
})

// Mismatches is what dat_ia_openv returned for keys that are each wrong in one way.
type Mismatches struct {
	Name, Major, Minor, ThreadSafe libdat.Return
}

// OpenMismatched asks for the entry under another name, under a higher major
// and minor version, and as thread-safe.
var OpenMismatched = define("open-mismatched", 0, func(s *session) Mismatches {
	name, major, minor, threadSafe := s.Entry.Key, s.Entry.Key, s.Entry.Key, s.Entry.Key
	name.Name = unknownName
	major.Major++
	minor.Minor += 9
	threadSafe.ThreadSafe = true

	seen := Mismatches{Name: s.tryOpen(name), Major: s.tryOpen(major), Minor: s.tryOpen(minor)}
	if !s.Entry.ThreadSafe {
		seen.ThreadSafe = s.tryOpen(threadSafe)
	}
	return seen
})

// NewerSuffix ends the name of the entry that OpenNewerMinor expects in
// dat.conf: a copy of the job's entry with the next minor version.
const NewerSuffix = "-newer"

// OpenNewerMinor asks for that copy under the original's version.
var OpenNewerMinor = define("open-newer-minor", 0, func(s *session) libdat.Return {
	key := s.Entry.Key
	key.Name += NewerSuffix
	return s.tryOpen(key)
})

// MissingSymbols returns the entry points that the provider library lacks.
var MissingSymbols = define("missing-symbols", 0, func(s *session) (missing []string) {
	library, problem := s.lib.LoadProvider(s.Entry.Library)
	if library == 0 {
		blocked("%s", problem)
	}
	for _, name := range []string{"dat_provider_init", "dat_provider_fini"} {
		if s.lib.Symbol(library, name) == 0 {
			missing = append(missing, name)
		}
	}
	return missing
})
