package dat

import (
	"bytes"

	"rdmacheck/harness/probe/dat/libdat"
)

// readLimit bounds how much private data is read, whatever size a provider claims.
const readLimit = 1 << 16

// courier sends private data, once for each connection request. It keeps its
// listener and dispatchers from one to the next.
type courier struct {
	link
	listener listener
	pending  libdat.Handle // a request that has not been answered
	accepted bool
	previous []byte // what the last connection request carried
}

func (s *session) newCourier() *courier {
	return &courier{link: s.newLink(), listener: s.peer().listen()}
}

func (c *courier) viaConnect(data []byte) Delivery {
	delivery := Delivery{Sent: data}
	delivery.Return = c.active.call(c.listener, libdat.Forever, libdat.PrivateData{Size: len(data), Bytes: data})
	if delivery.Return != libdat.Success {
		return delivery
	}
	defer func() { c.previous = data }()
	for {
		event := c.listener.awaitRequest(c.active)
		if delivery.Event = event.Number; event.Number != libdat.ConnectionRequest {
			return delivery
		}
		param, ret := c.passive.CRQuery(event.Arrival().Request)
		must("dat_cr_query", ret)
		received := c.passive.Read(param.PrivateData, min(int(param.PrivateDataSize), readLimit))
		// On a starved machine the last request may be sent again, and arrive after its answer.
		if len(c.previous) > 0 && bytes.HasPrefix(received, c.previous) && !bytes.HasPrefix(received, data) {
			c.passive.CRReject(event.Arrival().Request, noData)
			continue
		}
		c.pending = event.Arrival().Request
		delivery.Arrived, delivery.Flagged, delivery.Received = true, event.Arrival().Truncated != 0, received
		return delivery
	}
}

func (c *courier) viaAccept(data []byte) Delivery {
	request := c.listener.requestFrom(c.active, noData)
	c.accepted = true
	ret := c.passive.CRAccept(request.Request, c.passive.ep, libdat.PrivateData{Size: len(data), Bytes: data})
	return c.answered(data, ret, libdat.Established)
}

func (c *courier) viaReject(data []byte) Delivery {
	request := c.listener.requestFrom(c.active, noData)
	ret := c.passive.CRReject(request.Request, libdat.PrivateData{Size: len(data), Bytes: data})
	return c.answered(data, ret, libdat.PeerRejected)
}

// answered follows the listener's answer to the active side.
func (c *courier) answered(data []byte, ret libdat.Return, bearer libdat.EventNumber) Delivery {
	delivery := Delivery{Sent: data, Return: ret}
	if ret != libdat.Success {
		return delivery
	}
	event := c.active.await(c.active.evds.Connection)
	if delivery.Event = event.Number; event.Number == bearer {
		delivery.Arrived = true
		delivery.Received = c.active.Read(event.Connection().PrivateData, min(int(event.Connection().PrivateDataSize), readLimit))
	}
	return delivery
}

// renew winds up an intact delivery, and replaces the endpoints that it used.
// A sweep cannot leave them all behind, as other scenarios do with their few.
func (c *courier) renew() {
	if c.pending != 0 {
		must("dat_cr_reject", c.passive.CRReject(c.pending, noData))
		c.active.await(c.active.evds.Connection)
	}
	if c.accepted {
		c.passive.expect(libdat.Established)
		c.hangUp()
		c.passive = c.passive.replace()
	}
	c.active = c.active.replace()
	c.pending, c.accepted = 0, false
}

func (e endpoint) replace() endpoint {
	must("dat_ep_free", e.EPFree(e.ep))
	for range queueLength {
		if _, ret := e.EVDDequeue(e.evds.Connection); ret != libdat.Success {
			break
		}
	}
	return e.newEndpointOn(e.zone(), e.evds)
}
