package dat

import (
	"net/netip"

	"rdmacheck/harness/probe/dat/libdat"
)

// Opening is what dat_ia_open did, and the clues to why it failed.
type Opening struct {
	Return libdat.Return
	// Address is what dat_ia_query gave, if that was an IP address.
	Address netip.Addr
	// LoadError is why the provider library does not load.
	LoadError string
}

// Open opens the entry, asks for its address and closes it.
var Open = define("open", 0, func(s *session) (seen Opening) {
	var ia libdat.Handle
	if ia, _, seen.Return = s.lib.IAOpen(s.Entry.Key, queueLength); seen.Return == libdat.Success {
		if attributes, ret := s.lib.IAQuery(ia); ret == libdat.Success {
			seen.Address = s.lib.ReadAddress(attributes.Adapter.Address).IP()
		}
		s.lib.IAClose(ia, libdat.Graceful)
		return seen
	}
	if seen.Return.Type() == libdat.ProviderNotFound {
		_, seen.LoadError = s.lib.LoadProvider(s.Entry.Library)
	}
	return seen
})

// Description is an open adapter's account of itself.
type Description struct {
	Return libdat.Return // of dat_ia_query
	libdat.Attributes
	Opened libdat.Handle // the asynchronous EVD that dat_ia_open returned
}

// Query opens the entry and asks for every attribute.
var Query = define("query", 0, func(s *session) (seen Description) {
	ia, async, ret := s.lib.IAOpen(s.Entry.Key, queueLength)
	must("dat_ia_open", ret)
	seen.Opened = async
	seen.Attributes, seen.Return = s.lib.IAQuery(ia)
	return seen
})

// AsyncEVD is the dispatcher that a provider made for dat_ia_open.
type AsyncEVD struct {
	Handle      libdat.Handle
	AskedLength int32
	Query       libdat.Return
	libdat.EVDParam
}

// OpenAsyncEVD opens the entry and inspects the asynchronous EVD.
var OpenAsyncEVD = define("open-async-evd", 0, func(s *session) AsyncEVD {
	const length = 20
	_, async, ret := s.lib.IAOpen(s.Entry.Key, length)
	must("dat_ia_open", ret)
	seen := AsyncEVD{Handle: async, AskedLength: length}
	seen.EVDParam, seen.Query = s.lib.EVDQuery(async)
	return seen
})

// SecondOpen is how an adapter took being open twice.
type SecondOpen struct {
	Return     libdat.Return
	SameHandle bool
	QueryAfter libdat.Return // on the second instance, once the first is closed
}

// OpenTwice opens the entry twice and closes the first instance.
var OpenTwice = define("open-twice", 0, func(s *session) (seen SecondOpen) {
	first := openAdapter(s.lib, s.Entry.Key)
	second, _, ret := s.lib.IAOpen(s.Entry.Key, queueLength)
	seen.Return, seen.SameHandle = ret, second == first.ia
	if ret == libdat.Success && !seen.SameHandle {
		must("dat_ia_close", s.lib.IAClose(first.ia, libdat.Graceful))
		_, seen.QueryAfter = s.lib.IAQuery(second)
	}
	return seen
})

// QueryTwoInstances returns the adapter attributes of two open instances.
var QueryTwoInstances = define("query-two-instances", 0, func(s *session) [2]libdat.IAAttr {
	return [2]libdat.IAAttr{openAdapter(s.lib, s.Entry.Key).Adapter, openAdapter(s.lib, s.Entry.Key).Adapter}
})

// Create makes a protection zone, dispatchers, an endpoint and a service point.
// It is blocked by the first that fails.
var Create = define("create", 0, func(s *session) struct{} {
	s.adapter().newEndpoint()
	s.adapter().listen()
	return struct{}{}
})
