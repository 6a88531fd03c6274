package dat

import "rdmacheck/harness/probe/dat/libdat"

// Disconnection is one way to end a connection, and how it went for the caller.
type Disconnection struct {
	How string
	Ending
}

// Disconnect ends a connection from each side with each flag.
var Disconnect = define("disconnect", Connects, func(s *session) []Disconnection {
	end := func(how string, e endpoint, flags libdat.CloseFlags) Disconnection {
		return Disconnection{how, e.ending(e.EPDisconnect(e.ep, flags))}
	}
	return []Disconnection{
		end("a graceful disconnect by the active side", s.connect().active, libdat.Graceful),
		end("an abrupt disconnect by the active side", s.connect().active, libdat.Abrupt),
		end("a graceful disconnect by the passive side", s.connect().passive, libdat.Graceful),
		end("an abrupt disconnect by the passive side", s.connect().passive, libdat.Abrupt),
	}
})

// DisconnectUnconnected disconnects a new endpoint.
var DisconnectUnconnected = define("disconnect-unconnected", 0, func(s *session) libdat.Return {
	e := s.adapter().newEndpoint()
	return e.EPDisconnect(e.ep, libdat.Abrupt)
})

// DisconnectAgain disconnects an endpoint that is already disconnected.
var DisconnectAgain = define("disconnect-again", Connects, func(s *session) libdat.Return {
	c := s.connect()
	c.hangUp()
	return c.active.EPDisconnect(c.active.ep, libdat.Abrupt)
})

// DisconnectWithReceives posts three receives and disconnects abruptly.
var DisconnectWithReceives = define("disconnect-with-receives", Connects, func(s *session) (seen [3]Completion) {
	e := s.connect().active
	buffer := e.register(make([]byte, smallMessage))
	for i := range seen {
		must("dat_ep_post_recv", e.EPPostRecv(e.ep, receiveCookie+uint64(i), buffer.whole()))
	}
	must("dat_ep_disconnect", e.EPDisconnect(e.ep, libdat.Abrupt))
	for i := range seen {
		if seen[i] = e.completion(e.evds.Receives, receiveCookie+uint64(i)); seen[i].Event == libdat.NoEvent {
			break
		}
	}
	return seen
})

// Reuse is how a disconnected endpoint took a reset, and then a new connection.
type Reuse struct {
	Return    libdat.Return
	State     libdat.EPState
	Reconnect Ending
}

// ResetAndReconnect resets a disconnected endpoint and connects it again.
var ResetAndReconnect = define("reset-and-reconnect", Connects, func(s *session) (seen Reuse) {
	c := s.connect()
	c.hangUp()
	e := c.active
	seen.Return, seen.State = e.EPReset(e.ep), e.state()
	if seen.Return != libdat.Success || seen.State != libdat.StateUnconnected {
		return seen
	}
	l := s.peer().listen()
	if seen.Reconnect.Return = e.call(l, libdat.Forever, noData); seen.Reconnect.Return != libdat.Success {
		return seen
	}
	event := l.awaitRequest(e)
	if event.Number != libdat.ConnectionRequest {
		seen.Reconnect.Event = event.Number
		return seen
	}
	must("dat_cr_accept", l.CRAccept(event.Arrival().Request, l.newEndpoint().ep, noData))
	seen.Reconnect = e.ending(libdat.Success)
	return seen
})
