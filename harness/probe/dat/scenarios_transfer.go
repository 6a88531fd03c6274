package dat

import (
	"bytes"

	"rdmacheck/harness/probe/dat/libdat"
)

const (
	// messageSize takes several packets at any MTU, and ends in a part of one.
	messageSize  = 9001
	smallMessage = 64

	requestCookie = 0x5e4d0000c00c1e
	receiveCookie = 0x4ec40000c00c1e
)

// Completion is how a data transfer operation ended.
type Completion struct {
	Event       libdat.EventNumber
	RightCookie bool
	Status      libdat.DTOStatus
	Length      int
}

func (e endpoint) completion(evd libdat.Handle, cookie uint64) Completion {
	event := e.await(evd)
	data := event.Completion()
	return Completion{Event: event.Number, RightCookie: data.Cookie == cookie, Status: data.Status, Length: int(data.Length)}
}

// request follows a send, an RDMA read or an RDMA write to its completion.
func (e endpoint) request(function string, ret libdat.Return) Completion {
	must(function, ret)
	return e.completion(e.evds.Requests, requestCookie)
}

// Transfer is an operation's completions, and the bytes that it moved.
type Transfer struct {
	Request, Receive Completion
	Size             int
	// Matching is how many bytes at the destination, from the start, are right.
	Matching int
}

// Matching counts the bytes of got, from the start, that are as wanted.
func Matching(got, want []byte) int {
	for i := range want {
		if i >= len(got) || got[i] != want[i] {
			return i
		}
	}
	return len(want)
}

// Registration is the range that a provider took, beside the one it was given.
type Registration struct {
	Region libdat.Region
	Start  libdat.Pointer
	Size   int
}

// Register registers memory from the C heap.
var Register = define("register", 0, func(s *session) Registration {
	m := s.adapter().register(pattern(messageSize))
	return Registration{Region: m.region, Start: m.start, Size: m.size}
})

// SendAndReceive sends a message to a receive that was posted before connecting.
// Its two segments are in the opposite order to their addresses.
var SendAndReceive = define("send-and-receive", Connects, func(s *session) Transfer {
	const split = messageSize / 3
	c, message := s.newLink(), pattern(messageSize)
	source, sink := c.active.register(message), c.passive.register(make([]byte, messageSize))
	must("dat_ep_post_recv", c.passive.EPPostRecv(c.passive.ep, receiveCookie, sink.part(split, messageSize), sink.part(0, split)))
	c.establish()

	seen := Transfer{Size: messageSize}
	seen.Request = c.active.request("dat_ep_post_send", c.active.EPPostSend(c.active.ep, requestCookie, source.whole()))
	seen.Receive = c.passive.completion(c.passive.evds.Receives, receiveCookie)
	received := sink.content()
	seen.Matching = Matching(append(received[split:], received[:split]...), message)
	return seen
})

// SendTooMuch sends a message that is longer than the receive, and follows the receive.
var SendTooMuch = define("send-too-much", Connects, func(s *session) Completion {
	c := s.connect()
	source, sink := c.active.register(pattern(2*smallMessage)), c.passive.register(make([]byte, 2*smallMessage))
	must("dat_ep_post_recv", c.passive.EPPostRecv(c.passive.ep, receiveCookie, sink.part(0, smallMessage)))
	must("dat_ep_post_send", c.active.EPPostSend(c.active.ep, requestCookie, source.whole()))
	return c.passive.completion(c.passive.evds.Receives, receiveCookie)
})

// SendUnconnected sends from a new endpoint.
var SendUnconnected = define("send-unconnected", 0, func(s *session) libdat.Return {
	e := s.adapter().newEndpoint()
	return e.EPPostSend(e.ep, requestCookie, e.register(pattern(smallMessage)).whole())
})

// RDMAWrite writes to the peer, which looks once a following send has arrived.
var RDMAWrite = define("rdma-write", Connects, func(s *session) Transfer {
	c, message := s.connect(), pattern(messageSize)
	source, sink := c.active.register(message), c.passive.register(make([]byte, messageSize))
	must("dat_ep_post_recv", c.passive.EPPostRecv(c.passive.ep, receiveCookie, c.passive.register(make([]byte, smallMessage)).whole()))

	seen := Transfer{Size: messageSize}
	seen.Request = c.active.request("dat_ep_post_rdma_write", c.active.EPPostRDMAWrite(c.active.ep, requestCookie, source.whole(), sink.remote()))
	if seen.Request.Event != libdat.DTOCompletion || seen.Request.Status != libdat.DTOSuccess {
		return seen
	}
	c.active.request("dat_ep_post_send", c.active.EPPostSend(c.active.ep, requestCookie, source.part(0, smallMessage)))
	seen.Receive = c.passive.completion(c.passive.evds.Receives, receiveCookie)
	if sink.Provider.LMRSyncNeeded != 0 {
		must("dat_lmr_sync_rdma_write", sink.LMRSyncRDMAWrite(sink.ia, sink.whole()))
	}
	seen.Matching = Matching(sink.content(), message)
	return seen
})

// RDMARead reads from the peer. It returns nil if the adapter allows no RDMA reads.
var RDMARead = define("rdma-read", Connects, func(s *session) *Transfer {
	if s.adapter().Adapter.MaxReadsOut == 0 || s.peer().Adapter.MaxReadsIn == 0 {
		return nil
	}
	c, message := s.connect(), pattern(messageSize)
	sink, source := c.active.register(make([]byte, messageSize)), c.passive.register(message)
	if source.Provider.LMRSyncNeeded != 0 {
		must("dat_lmr_sync_rdma_read", source.LMRSyncRDMARead(source.ia, source.whole()))
	}
	request := c.active.request("dat_ep_post_rdma_read", c.active.EPPostRDMARead(c.active.ep, requestCookie, sink.whole(), source.remote()))
	return &Transfer{Request: request, Size: messageSize, Matching: Matching(sink.content(), message)}
})

// Trespass is an RDMA write to a region that had been freed.
type Trespass struct {
	Write Completion
	// Event is awaited if the write succeeded: iWARP completes a write before the peer has seen it.
	Event   libdat.EventNumber
	Changed bool
}

// WriteToFreedRegion writes to the peer with the context of a region that it has freed.
var WriteToFreedRegion = define("write-to-freed-region", Connects, func(s *session) (seen Trespass) {
	c, zeros := s.connect(), make([]byte, smallMessage)
	source, sink := c.active.register(pattern(smallMessage)), c.passive.register(zeros)
	must("dat_lmr_free", sink.LMRFree(sink.region.Handle))

	seen.Write = c.active.request("dat_ep_post_rdma_write", c.active.EPPostRDMAWrite(c.active.ep, requestCookie, source.whole(), sink.remote()))
	changed := func() bool { return !bytes.Equal(sink.content(), zeros) }
	if seen.Write.Status == libdat.DTOSuccess && !changed() {
		seen.Event = c.active.await(c.active.evds.Connection).Number
	}
	seen.Changed = changed()
	return seen
})
