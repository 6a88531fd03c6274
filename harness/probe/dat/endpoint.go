package dat

import (
	"time"

	"rdmacheck/harness/probe/dat/libdat"
)

var noData libdat.PrivateData

// endpoint is one end of a connection, with dispatchers of its own.
type endpoint struct {
	*adapter
	ep   libdat.Handle
	evds libdat.Dispatchers
}

func (a *adapter) newEndpoint() endpoint {
	return a.newEndpointOn(a.zone(), a.newDispatchers())
}

func (a *adapter) newDispatchers() libdat.Dispatchers {
	return libdat.Dispatchers{
		Receives:   a.newEVD(libdat.DTOStream),
		Requests:   a.newEVD(libdat.DTOStream),
		Connection: a.newEVD(libdat.ConnectionStream),
	}
}

func (a *adapter) newEndpointOn(pz libdat.Handle, evds libdat.Dispatchers) endpoint {
	const outstanding = 4
	limits := a.Adapter
	segments := min(2, limits.MaxSegments)
	ep, ret := a.EPCreate(a.ia, pz, evds, libdat.EPAttr{
		MaxMessageSize: messageSize, MaxRDMASize: messageSize,
		MaxReceives: outstanding, MaxRequests: outstanding,
		MaxRecvSegments: segments, MaxSendSegments: segments,
		MaxReadsIn: min(1, limits.MaxReadsIn), MaxReadsOut: min(1, limits.MaxReadsOut),
		MaxReadSegments: 1, MaxWriteSegments: 1,
	})
	must("dat_ep_create", ret)
	return endpoint{adapter: a, ep: ep, evds: evds}
}

// call asks a listener for a connection.
func (e endpoint) call(l listener, timeout time.Duration, data libdat.PrivateData) libdat.Return {
	return e.EPConnect(e.ep, l.address, l.qualifier, timeout, data)
}

func (e endpoint) state() libdat.EPState {
	state, ret := e.EPGetStatus(e.ep)
	must("dat_ep_get_status", ret)
	return state
}

// expect returns the next connection event, which must be the given one.
func (e endpoint) expect(want libdat.EventNumber) libdat.Event {
	event := e.await(e.evds.Connection)
	if event.Number != want {
		blocked("an endpoint got %v in place of %v", event.Number, want)
	}
	return event
}

// Ending is how a call that changes a connection turned out for one endpoint.
type Ending struct {
	Return libdat.Return
	Event  libdat.EventNumber // awaited only if the call succeeded
	State  libdat.EPState
}

// ending follows a call to its end.
func (e endpoint) ending(ret libdat.Return) Ending {
	ending := Ending{Return: ret}
	if ret == libdat.Success {
		ending.Event = e.await(e.evds.Connection).Number
	}
	ending.State = e.state()
	return ending
}

// awaitRequest returns the listener's next event, or the caller's if the attempt ends first.
func (l listener) awaitRequest(caller endpoint) libdat.Event {
	for range patience {
		if event, arrived := l.poll(l.evd); arrived {
			return event
		}
		if event, ret := caller.EVDDequeue(caller.evds.Connection); ret == libdat.Success {
			return event
		}
	}
	return libdat.Event{}
}

// requestFrom has an endpoint call, and returns the request that arrives.
func (l listener) requestFrom(caller endpoint, data libdat.PrivateData) libdat.Arrival {
	must("dat_ep_connect", caller.call(l, libdat.Forever, data))
	event := l.awaitRequest(caller)
	if event.Number != libdat.ConnectionRequest {
		blocked("dat_ep_connect succeeded, but led to %v in place of a request at the listener", event.Number)
	}
	return event.Arrival()
}

// link is a connection, or the two endpoints that are to make one.
type link struct{ active, passive endpoint }

func (s *session) newLink() link {
	return link{active: s.adapter().newEndpoint(), passive: s.peer().newEndpoint()}
}

// accept completes the connection, and returns each side's event.
func (c link) accept(request libdat.Arrival, data libdat.PrivateData) (active, passive libdat.ConnectionData) {
	must("dat_cr_accept", c.passive.CRAccept(request.Request, c.passive.ep, data))
	return c.active.expect(libdat.Established).Connection(), c.passive.expect(libdat.Established).Connection()
}

func (c link) establish() link {
	c.accept(c.passive.listen().requestFrom(c.active, noData), noData)
	return c
}

// connect returns a new connection.
func (s *session) connect() link { return s.newLink().establish() }

// hangUp ends the connection, and waits until both sides know.
func (c link) hangUp() {
	must("dat_ep_disconnect", c.active.EPDisconnect(c.active.ep, libdat.Graceful))
	c.active.expect(libdat.Disconnected)
	c.passive.await(c.passive.evds.Connection)
}
