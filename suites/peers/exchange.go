package peers

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"time"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/peer"
	"rdmacheck/harness/spec"
)

const (
	// exchangeTimeout is some thousand times what a sound link takes.
	exchangeTimeout = 20 * time.Second
	// startAllowance is for a probe to start on a busy node.
	startAllowance = time.Minute
)

// failure is why a route does not work.
type failure struct {
	step  peer.Step
	cause string
	route route
	// listening means that the step was the listener's.
	listening bool
}

func (f *failure) String() string {
	if f == nil {
		return "no failure"
	}
	side := "connecting"
	if f.listening {
		side = "listening"
	}
	return fmt.Sprintf("from %s to %s at %s, the %s side cannot %s: %s",
		f.route.from.Name(), f.route.to.Name(), f.route.remote, side, f.step, f.cause)
}

// tryRoutes returns nil as soon as a route works, and otherwise the first failure.
func tryRoutes(ctx context.Context, log *spec.Log, routes []route, timeout time.Duration) (*failure, error) {
	var first *failure
	for _, each := range routes {
		failed, err := each.exchange(ctx, log, timeout)
		if failed == nil || err != nil {
			return nil, err
		}
		first = cmp.Or(first, failed)
	}
	return first, nil
}

// ending is what became of a probe.
type ending struct {
	machine.Outcome
	err error
}

// exchange starts a listener at the far end of the route, and sends it a message.
func (r route) exchange(ctx context.Context, log *spec.Log, timeout time.Duration) (*failure, error) {
	listener, port := r.listen(ctx, log, timeout)
	var caller ending
	if port != 0 {
		request := peer.Request{Protocol: r.protocol, Local: r.local, Remote: netip.AddrPortFrom(r.remote, port), Timeout: timeout}
		command := machine.Command{Args: peer.Args(r.from.Executable(), request), Timeout: timeout + startAllowance}
		caller.Outcome, caller.err = log.Run(ctx, r.from, command)
	}
	listened := listener()
	if err := cmp.Or(listened.err, caller.err); err != nil {
		return nil, err
	}

	listening, calling := r.failureIn(listened), r.failureIn(caller)
	switch {
	case caller.lastEvent().Echoed > 0:
		return nil, nil
	// A listener's failure after it has accepted only follows from the caller's.
	case listening != nil && (calling == nil || listening.step == peer.Allocate):
		listening.listening = true
		return listening, nil
	case calling != nil:
		return calling, nil
	case port == 0:
		return nil, listened.fault(r.to)
	default:
		return nil, caller.fault(r.from)
	}
}

func (r route) failureIn(probe ending) *failure {
	if seen := probe.lastEvent().Failure; seen != nil {
		return &failure{step: seen.Step, cause: seen.Cause, route: r}
	}
	return nil
}

// listen returns the listener's port, or 0 if it ended without one, and a function that stops it.
func (r route) listen(ctx context.Context, log *spec.Log, timeout time.Duration) (stop func() ending, port uint16) {
	stdin, hangUp := io.Pipe()
	events, stdout := io.Pipe()
	ended := make(chan ending, 1)
	go func() {
		defer stdout.Close()
		outcome, err := log.Run(ctx, r.to, machine.Command{
			Args:    peer.Args(r.to.Executable(), peer.Request{Protocol: r.protocol, Local: r.remote}),
			Timeout: timeout + 3*startAllowance,
			Stdin:   stdin,
			Stdout:  stdout,
		})
		ended <- ending{outcome, err}
	}()
	port = awaitPort(events)
	go func() { _, _ = io.Copy(io.Discard, events) }()
	return func() ending {
		_ = hangUp.Close()
		return <-ended
	}, port
}

// awaitPort passes over whatever the libraries print.
func awaitPort(events io.Reader) uint16 {
	for lines := bufio.NewScanner(events); lines.Scan(); {
		var happened peer.Event
		if json.Unmarshal(lines.Bytes(), &happened) == nil && happened.Port != 0 {
			return happened.Port
		}
	}
	return 0
}

func (e ending) lastEvent() peer.Event {
	var last peer.Event
	for line := range bytes.Lines(e.Stdout) {
		var happened peer.Event
		if json.Unmarshal(line, &happened) == nil {
			last = happened
		}
	}
	return last
}

func (e ending) fault(node machine.Node) error {
	return fmt.Errorf("the probe on %s %s and said nothing of the connection", node.Name(), e.Exit)
}
