package dat

import (
	"net/netip"

	"rdmacheck/harness/probe/dat/libdat"
)

// ListenTwice makes a second service point on one qualifier.
var ListenTwice = define("listen-twice", 0, func(s *session) libdat.Return {
	l := s.adapter().listen()
	_, ret := l.PSPCreate(l.ia, l.qualifier, l.evd)
	return ret
})

// Request is a request's arrival beside the service point that it was sent to.
type Request struct {
	libdat.Arrival
	SentToPoint     libdat.Handle
	SentToQualifier libdat.Qualifier
}

// turnAway has a new endpoint call a listener, which rejects it.
func (s *session) turnAway(l listener) Request {
	e := s.adapter().newEndpoint()
	arrival := l.requestFrom(e, noData)
	must("dat_cr_reject", l.CRReject(arrival.Request, noData))
	e.await(e.evds.Connection)
	return Request{Arrival: arrival, SentToPoint: l.psp, SentToQualifier: l.qualifier}
}

// ListenOnAny lets the provider pick two qualifiers, and calls each.
var ListenOnAny = define("listen-on-any", Connects, func(s *session) (seen [2]Request) {
	for i := range seen {
		l := listener{adapter: s.peer(), evd: s.peer().newEVD(libdat.RequestStream)}
		var ret libdat.Return
		l.psp, l.qualifier, ret = l.PSPCreateAny(l.ia, l.evd)
		must("dat_psp_create_any", ret)
		seen[i] = s.turnAway(l)
	}
	return seen
})

// RequestTwice calls one service point twice.
var RequestTwice = define("request-twice", Connects, func(s *session) [2]Request {
	l := s.peer().listen()
	return [2]Request{s.turnAway(l), s.turnAway(l)}
})

// Sender is what dat_cr_query said of a request.
type Sender struct {
	Return  libdat.Return
	LocalEP libdat.Handle
	// Reported and Actual are the caller's address, if it is an IP address.
	Reported, Actual netip.Addr
	HasAddress       bool
}

// QueryRequest asks who sent a request.
var QueryRequest = define("query-request", Connects, func(s *session) Sender {
	c := s.newLink()
	request := c.passive.listen().requestFrom(c.active, noData)
	param, ret := c.passive.CRQuery(request.Request)
	seen := Sender{
		Return: ret, LocalEP: param.LocalEP, HasAddress: param.RemoteAddress != 0,
		Reported: c.passive.ReadAddress(param.RemoteAddress).IP(), Actual: c.active.address.IP(),
	}
	c.accept(request, noData)
	return seen
})

// Reject rejects a request, and follows the active side.
var Reject = define("reject", Connects, func(s *session) Ending {
	l, e := s.peer().listen(), s.adapter().newEndpoint()
	return e.ending(l.CRReject(l.requestFrom(e, noData).Request, noData))
})

// FreedListener is what became of the requests made before and after dat_psp_free.
type FreedListener struct {
	Return         libdat.Return
	Earlier, Later Ending
}

// FreeListener frees a service point at which a request is waiting.
var FreeListener = define("free-listener", Connects, func(s *session) (seen FreedListener) {
	l, c, latecomer := s.peer().listen(), s.newLink(), s.adapter().newEndpoint()
	request := l.requestFrom(c.active, noData)
	if seen.Return = l.PSPFree(l.psp); seen.Return == libdat.Success {
		seen.Later = latecomer.ending(latecomer.call(l, libdat.Forever, noData))
		seen.Earlier = c.active.ending(l.CRAccept(request.Request, c.passive.ep, noData))
	}
	return seen
})
