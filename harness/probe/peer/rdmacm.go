package peer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// manager is one rdma_cm identifier with its event channel. Nothing is freed:
// the probe's exit does that.
type manager struct {
	*library
	channel  *eventChannel
	id       *cmID
	deadline time.Time
}

// forever is the listener's patience. The end of its input stops it sooner.
const forever = 24 * time.Hour

func openManager(timeout time.Duration) (*manager, error) {
	lib, err := loadLibrary()
	if err != nil {
		return nil, at(Load, err)
	}
	m := &manager{library: lib}
	if m.channel = m.createChannel(); m.channel == nil {
		return nil, at(Open, m.failed("rdma_create_event_channel"))
	}
	if m.createID(m.channel, &m.id, 0, portSpaceTCP) != 0 {
		return nil, at(Open, m.failed("rdma_create_id"))
	}
	m.deadline = time.Now().Add(timeout)
	return m, nil
}

func echoRDMA(local netip.Addr) error {
	m, err := openManager(forever)
	if err != nil {
		return err
	}
	if m.bind(m.id, socketAddress(local, 0)) != 0 {
		return at(Listen, m.failed("rdma_bind_addr"))
	}
	if m.listen(m.id, 1) != 0 {
		return at(Listen, m.failed("rdma_listen"))
	}
	emit(Event{Port: bits.ReverseBytes16(m.sourcePort(m.id))})
	caller, err := m.await(connectRequest)
	if err != nil {
		return at(Listen, err)
	}
	queue, err := newQueuePair(m.library, caller, m.deadline)
	if err != nil {
		return at(Allocate, err)
	}
	if m.accept(caller, &connParam{rnrRetry: maxRetries}) != 0 {
		return at(Connect, m.failed("rdma_accept"))
	}
	if _, err := m.await(established); err != nil {
		return at(Connect, err)
	}
	message, err := queue.receive()
	if err != nil {
		return at(Transfer, err)
	}
	return at(Transfer, queue.send(message))
}

func exchangeRDMA(request Request, message []byte) ([]byte, error) {
	m, err := openManager(request.Timeout)
	if err != nil {
		return nil, err
	}
	// The kernel's own verdict on a step says more than our deadline, so it comes first.
	patience := int32(request.Timeout.Milliseconds() / 2)
	from, to := socketAddress(request.Local, 0), socketAddress(request.Remote.Addr(), request.Remote.Port())
	if err := m.complete("rdma_resolve_addr", m.resolveAddr(m.id, from, to, patience), addressResolved); err != nil {
		return nil, at(ResolveAddress, err)
	}
	if err := m.complete("rdma_resolve_route", m.resolveRoute(m.id, patience), routeResolved); err != nil {
		return nil, at(ResolveRoute, err)
	}
	queue, err := newQueuePair(m.library, m.id, m.deadline)
	if err != nil {
		return nil, at(Allocate, err)
	}
	parameters := &connParam{retries: maxRetries, rnrRetry: maxRetries}
	if err := m.complete("rdma_connect", m.connect(m.id, parameters), established); err != nil {
		return nil, at(Connect, err)
	}
	if err := queue.send(message); err != nil {
		return nil, at(Transfer, err)
	}
	echo, err := queue.receive()
	return echo, at(Transfer, err)
}

// complete checks what a call returned and waits for the event that ends it.
func (m *manager) complete(call string, returned int32, wanted eventKind) error {
	if returned != 0 {
		return m.failed(call)
	}
	_, err := m.await(wanted)
	return err
}

// await returns the identifier of the next event, which must be of the wanted kind.
func (m *manager) await(wanted eventKind) (*cmID, error) {
	if err := m.awaitReadable(); err != nil {
		return nil, err
	}
	var event *cmEvent
	if m.getEvent(m.channel, &event) != 0 {
		return nil, m.failed("rdma_get_cm_event")
	}
	defer m.ackEvent(event)
	switch {
	case event.kind == wanted && event.status == 0:
		return event.id, nil
	case event.status < 0:
		return nil, fmt.Errorf("%s (%w)", m.eventName(event.kind), syscall.Errno(-event.status))
	default:
		return nil, fmt.Errorf("%s (status %d)", m.eventName(event.kind), event.status)
	}
}

func (m *manager) awaitReadable() error {
	for {
		channel := []unix.PollFd{{Fd: m.channel.fd, Events: unix.POLLIN}}
		ready, err := unix.Poll(channel, int(max(0, time.Until(m.deadline).Milliseconds())))
		switch {
		case errors.Is(err, unix.EINTR):
		case err == nil && ready == 0:
			return errTimedOut
		default:
			return err
		}
	}
}

// socketAddress returns a sockaddr_in or a sockaddr_in6.
func socketAddress(address netip.Addr, port uint16) *byte {
	raw := make([]byte, unix.SizeofSockaddrAny)
	binary.BigEndian.PutUint16(raw[2:], port)
	if address.Is4() {
		binary.NativeEndian.PutUint16(raw, unix.AF_INET)
		copy(raw[4:], address.AsSlice())
	} else {
		binary.NativeEndian.PutUint16(raw, unix.AF_INET6)
		copy(raw[8:], address.AsSlice())
	}
	return &raw[0]
}
