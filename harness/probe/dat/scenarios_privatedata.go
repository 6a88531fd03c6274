package dat

import (
	"bytes"

	"rdmacheck/harness/probe/dat/libdat"
)

// pattern has no zeros and differs with its size, so that neither padding nor
// a buffer left over from another size can pass for it.
func pattern(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(1 + (7*i+i/255+13*size)%255)
	}
	return data
}

func privatePattern(size int) libdat.PrivateData {
	return libdat.PrivateData{Size: size, Bytes: pattern(size)}
}

// Delivery is what became of some private data.
type Delivery struct {
	Sent    []byte
	Return  libdat.Return      // of the call that was given the data
	Event   libdat.EventNumber // the first event that followed
	Arrived bool               // whether that event is the one that bears the data
	// Received is as long as the provider said, which may include padding.
	Received []byte
	Flagged  bool // the provider marked it as truncated
}

// Intact reports whether all the data arrived.
func (d Delivery) Intact() bool {
	return d.Arrived && !d.Flagged && bytes.HasPrefix(d.Received, d.Sent)
}

// Carrier is a call that takes private data, with the scenarios that test it.
type Carrier struct {
	Function string
	// Sweep sends every size from 1 to Job.Size. It stops at the first that is not intact.
	Sweep Scenario[[]Delivery]
	// Send sends Job.Size bytes.
	Send Scenario[Delivery]
	// Overload sends Job.Size bytes, to a provider that may not survive it.
	Overload Scenario[Delivery]
	// OverloadWithZeros does so with bytes that, should they overwrite an address, lead nowhere else.
	OverloadWithZeros Scenario[Delivery]
}

// The three carriers.
var (
	OnConnect = defineCarrier("dat_ep_connect", "connect", (*courier).viaConnect)
	OnAccept  = defineCarrier("dat_cr_accept", "accept", (*courier).viaAccept)
	OnReject  = defineCarrier("dat_cr_reject", "reject", (*courier).viaReject)
)

func defineCarrier(function, name string, send func(*courier, []byte) Delivery) Carrier {
	sendPattern := func(s *session) Delivery { return send(s.newCourier(), pattern(s.Size)) }
	sendZeros := func(s *session) Delivery { return send(s.newCourier(), make([]byte, s.Size)) }
	sweep := func(s *session) (deliveries []Delivery) {
		c := s.newCourier()
		for size := 1; size <= s.Size; size++ {
			deliveries = append(deliveries, send(c, pattern(size)))
			if !deliveries[size-1].Intact() {
				break
			}
			c.renew()
		}
		return deliveries
	}
	return Carrier{
		Function:          function,
		Sweep:             define("sweep-"+name, Connects, sweep),
		Send:              define("send-"+name, Connects, sendPattern),
		Overload:          define("overload-"+name, Connects, sendPattern),
		OverloadWithZeros: define("overload-"+name+"-with-zeros", Connects, sendZeros),
	}
}

// NegativeSize gives dat_cr_accept and dat_ep_connect a size of -1.
var NegativeSize = define("negative-size", Connects|Spoils|Alone, func(s *session) []Call {
	// There are zeros enough for a provider that takes -1 for 255 or 65535.
	data := libdat.PrivateData{Size: -1, Bytes: make([]byte, 1<<16)}
	c, l := s.newLink(), s.peer().listen()
	request := l.requestFrom(c.active, noData)
	calls := []Call{{"dat_ep_connect", s.adapter().newEndpoint().call(l, libdat.Forever, data)}}
	if calls[0].Return == libdat.Success {
		return calls // Memory is probably corrupt.
	}
	return append(calls, Call{"dat_cr_accept", l.CRAccept(request.Request, c.passive.ep, data)})
})

// PassiveEventSize connects with private data both ways, and returns the size
// in the passive side's own event.
var PassiveEventSize = define("passive-event-size", Connects, func(s *session) int32 {
	c, data := s.newLink(), privatePattern(s.Size)
	_, passive := c.accept(c.passive.listen().requestFrom(c.active, data), data)
	return passive.PrivateDataSize
})

// ReadAfterDisconnect reads the private data of an accept as the connection
// is made, and through the same pointer after it has ended.
var ReadAfterDisconnect = define("read-after-disconnect", Connects, func(s *session) (seen [2][]byte) {
	c, data := s.newLink(), privatePattern(s.Size)
	active, _ := c.accept(c.passive.listen().requestFrom(c.active, data), data)
	size := min(s.Size, int(active.PrivateDataSize))
	seen[0] = c.active.Read(active.PrivateData, size)
	c.hangUp()
	seen[1] = c.active.Read(active.PrivateData, size)
	return seen
})
