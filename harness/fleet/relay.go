package fleet

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/fleet/remote"
	"rdmacheck/harness/host"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
)

// A pair's worker runs on the first node and reaches the second through the coordinator:
//
//	worker - socket - relayRole - coordinator - hostRole
var (
	relayRole = role.Define("fleet-relay", relay)
	hostRole  = role.Define("fleet-host", serveHost)
)

// introduce lets a worker on first reach second, and returns the name of the machine that they make.
func introduce(ctx context.Context, first, second *member) (machineName string, unplug func(), err error) {
	// The worker needs its peer until it has tidied up, even when it is cancelled.
	hostCtx := context.WithoutCancel(ctx)
	peer := second.openHost(hostCtx)
	relayed := openStdio(hostCtx, first, relayRole.Args(first.Executable()))
	unplug = func() {
		var closing sync.WaitGroup
		closing.Go(func() { _ = peer.Close() })
		_ = relayed.Close()
		closing.Wait()
	}
	defer context.AfterFunc(ctx, unplug)()

	fromRelay := bufio.NewReader(relayed)
	socket, err := fromRelay.ReadString('\n')
	if err != nil {
		unplug()
		return "", nil, fmt.Errorf("starting the relay between the nodes: %w", err)
	}
	// When either side ends, the worker must find the other gone.
	go func() {
		_, _ = io.Copy(peer, fromRelay)
		_ = peer.Close()
	}()
	go func() {
		_, _ = io.Copy(relayed, peer)
		_ = relayed.Close()
	}()
	address := pairAddress{Socket: strings.TrimSpace(socket), PeerPrefix: second.software.Prefix}
	return address.String(), unplug, nil
}

// openHost returns a stream to an agent that runs commands on the member's stack.
func (m *member) openHost(ctx context.Context) io.ReadWriteCloser {
	return openStdio(ctx, m, hostRole.Args(m.Executable(), encodeStack(m.software)))
}

func serveHost(args []string) error {
	software, err := decodeStack(args[0])
	if err != nil {
		return err
	}
	ctx := context.Background()
	running, err := host.Blueprint().Start(ctx, software)
	if err != nil {
		return err
	}
	return errors.Join(agent.Serve(ctx, remote.Duplex(os.Stdin, os.Stdout), running.Nodes[0]), running.Close())
}

// relay prints the name of a socket, and joins its one caller to standard input and output.
func relay([]string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "@rdmacheck-" + rand.Text()})
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())

	input := bufio.NewReader(os.Stdin)
	readable := make(chan struct{})
	go func() {
		defer close(readable)
		// Input comes only in answer to the caller, so before that this waits for its end.
		if _, err := input.Peek(1); err != nil {
			_ = listener.Close()
		}
	}()
	caller, err := acceptOwnUser(listener)
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	if err != nil {
		return err
	}
	go func() {
		<-readable
		_, _ = io.Copy(caller, input)
		_ = caller.Close()
	}()
	_, _ = io.Copy(os.Stdout, caller) // Either side's hanging up is the normal end.
	return nil
}

// acceptOwnUser turns other users away: an abstract socket has no permissions,
// and its caller can run commands on the second node.
func acceptOwnUser(listener *net.UnixListener) (*net.UnixConn, error) {
	for {
		caller, err := listener.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if isOwnUser(caller) {
			return caller, nil
		}
		_ = caller.Close()
	}
}

func isOwnUser(conn *net.UnixConn) bool {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	own := false
	_ = raw.Control(func(fd uintptr) {
		other, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && int(other.Uid) == os.Geteuid()
	})
	return own
}
