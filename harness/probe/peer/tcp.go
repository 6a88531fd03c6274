package peer

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"syscall"
	"time"
)

var errTimedOut = errors.New("no answer in time")

// echoTCP serves every caller, so that a port scanner cannot take the peer's turn.
func echoTCP(local netip.Addr) error {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(local, 0)))
	if err != nil {
		return at(Listen, plainCause(err))
	}
	defer listener.Close()
	emit(Event{Port: listener.Addr().(*net.TCPAddr).AddrPort().Port()})
	for {
		conn, err := listener.Accept()
		if err != nil {
			return at(Listen, plainCause(err))
		}
		go func() {
			defer conn.Close()
			message := make([]byte, MessageBytes)
			// The connecting side reports what goes wrong here.
			if _, err := io.ReadFull(conn, message); err == nil {
				_, _ = conn.Write(message)
			}
		}()
	}
}

func exchangeTCP(request Request, message []byte) ([]byte, error) {
	dialer := net.Dialer{Deadline: time.Now().Add(request.Timeout)}
	conn, err := dialer.Dial("tcp", request.Remote.String())
	if err != nil {
		return nil, at(Connect, plainCause(err))
	}
	defer conn.Close()
	if err := conn.SetDeadline(dialer.Deadline); err != nil {
		return nil, err
	}
	if _, err := conn.Write(message); err != nil {
		return nil, at(Transfer, plainCause(err))
	}
	echo := make([]byte, len(message))
	_, err = io.ReadFull(conn, echo)
	return echo, at(Transfer, plainCause(err))
}

// plainCause drops the port numbers, which differ from run to run.
func plainCause(err error) error {
	if errno, found := errors.AsType[syscall.Errno](err); found {
		return errno
	}
	if netErr, found := errors.AsType[net.Error](err); found && netErr.Timeout() {
		return errTimedOut
	}
	return err
}
