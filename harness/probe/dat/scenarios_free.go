package dat

import "rdmacheck/harness/probe/dat/libdat"

// Dependency is an attempt to free an object while User needs it, and again once User is gone.
type Dependency struct {
	User string
	Refusal
}

func dependency(user string, free, freeUser func() libdat.Return) Dependency {
	return Dependency{user, refusal(free(), func() libdat.Return {
		must("freeing "+user, freeUser())
		return free()
	})}
}

// FreeZoneInUse frees protection zones that hold an endpoint and a memory region.
var FreeZoneInUse = define("free-zone-in-use", 0, func(s *session) []Dependency {
	a := s.adapter()
	endpointZone, memoryZone := a.newZone(), a.newZone()
	e := a.newEndpointOn(endpointZone, a.newDispatchers())
	m := a.registerIn(memoryZone, pattern(smallMessage))
	return []Dependency{
		dependency("an endpoint", bind(a.PZFree, endpointZone), bind(a.EPFree, e.ep)),
		dependency("a memory region", bind(a.PZFree, memoryZone), bind(a.LMRFree, m.region.Handle)),
	}
})

// FreeEVDInUse frees the dispatchers of an endpoint and of a service point.
var FreeEVDInUse = define("free-evd-in-use", 0, func(s *session) []Dependency {
	a := s.adapter()
	e, l := a.newEndpoint(), a.listen()
	return []Dependency{
		dependency("an endpoint", bind(a.EVDFree, e.evds.Connection), bind(a.EPFree, e.ep)),
		dependency("a service point", bind(a.EVDFree, l.evd), bind(a.PSPFree, l.psp)),
	}
})

func bind(free func(libdat.Handle) libdat.Return, object libdat.Handle) func() libdat.Return {
	return func() libdat.Return { return free(object) }
}

// FreeConnectedEndpoint frees an endpoint without disconnecting it.
var FreeConnectedEndpoint = define("free-connected-endpoint", Connects, func(s *session) libdat.Return {
	e := s.connect().active
	return e.EPFree(e.ep)
})
