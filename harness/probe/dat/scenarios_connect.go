package dat

import (
	"time"

	"rdmacheck/harness/probe/dat/libdat"
)

// Connection is how an accepted request turned out for each side.
type Connection struct {
	Active, Passive Ending
}

func (s *session) connectWith(data libdat.PrivateData) Connection {
	c := s.newLink()
	request := c.passive.listen().requestFrom(c.active, data)
	must("dat_cr_accept", c.passive.CRAccept(request.Request, c.passive.ep, data))
	return Connection{Active: c.active.ending(libdat.Success), Passive: c.passive.ending(libdat.Success)}
}

// Connect connects two endpoints, with a byte of private data each way.
var Connect = define("connect", Connects, func(s *session) Connection { return s.connectWith(privatePattern(1)) })

// ConnectWithoutData connects them with a null pointer for private data.
var ConnectWithoutData = define("connect-without-data", Connects, func(s *session) Connection { return s.connectWith(noData) })

// ConnectToNobody calls a qualifier that was listened on and is not now, which
// shows that no other program uses it.
var ConnectToNobody = define("connect-to-nobody", Connects, func(s *session) Ending {
	l := s.peer().listen()
	must("dat_psp_free", l.PSPFree(l.psp))
	e := s.adapter().newEndpoint()
	return e.ending(e.call(l, libdat.Forever, noData))
})

// shortTimeout is for requests that are meant to time out.
const shortTimeout = 3 * tick

// Expiry is how a request ended that the listener received and ignored.
type Expiry struct {
	Ending
	Early bool // it ended before its timeout
}

// ignoreRequest lets a request time out. On a slow machine that can happen
// before the request arrives, and then it tries again with a longer timeout.
func (s *session) ignoreRequest() (Expiry, libdat.Arrival) {
	for timeout := shortTimeout; timeout < patience*tick; timeout *= 3 {
		l, e := s.peer().listen(), s.adapter().newEndpoint()
		started := time.Now()
		must("dat_ep_connect", e.call(l, timeout, noData))
		expiry := Expiry{Ending: e.ending(libdat.Success), Early: early(started, timeout)}
		if event, arrived := l.poll(l.evd); arrived {
			return expiry, event.Arrival()
		}
	}
	blocked("no request with a timeout reached the listener")
	return Expiry{}, libdat.Arrival{}
}

// ConnectAndWait makes a request that the listener ignores.
var ConnectAndWait = define("connect-and-wait", Connects, func(s *session) Expiry {
	expiry, request := s.ignoreRequest()
	s.peer().CRReject(request.Request, noData) // scm's thread spins until the request is answered.
	return expiry
})

// AcceptTooLate accepts a request after it has timed out, and follows the passive side.
var AcceptTooLate = define("accept-too-late", Connects|Spoils, func(s *session) Ending {
	e := s.peer().newEndpoint()
	_, request := s.ignoreRequest()
	return e.ending(e.CRAccept(request.Request, e.ep, noData))
})

// ConnectAgain calls from an endpoint that is connected.
var ConnectAgain = define("connect-again", Connects, func(s *session) libdat.Return {
	return s.connect().active.call(s.peer().listen(), libdat.Forever, noData)
})
