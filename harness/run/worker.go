package run

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
)

// ErrInterrupted is the cause of a run that the user stopped.
var ErrInterrupted = errors.New("the run was interrupted")

// Request is the first line of a worker's input. The worker stops early when
// its input closes.
type Request struct {
	Machine string
	Stack   stack.Stack
	Options spec.Options
}

// Worker runs suites on one machine. It is a process of its own because Ginkgo
// runs once in a process, and so that it can run in a container or on another node.
type Worker struct {
	Suites  []spec.Suite
	Resolve func(machineName string) (machine.Blueprint, error)
	// Connect, if set, adapts the worker's input and output to what carries them.
	Connect func(io.Reader, io.Writer) (io.Reader, io.Writer)
}

// Main is the worker's role.
func (w Worker) Main([]string) error {
	// The first collection then comes at 6 MB, which a passive check does not reach.
	debug.SetGCPercent(150)
	stdout, err := takeStdout()
	if err != nil {
		return err
	}
	var stdin io.Reader = os.Stdin
	var events io.Writer = stdout
	if w.Connect != nil {
		stdin, events = w.Connect(stdin, events)
	}
	input := bufio.NewReader(stdin)
	line, err := input.ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	var request Request
	if err := json.Unmarshal(line, &request); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		_, _ = io.Copy(io.Discard, input) // However input ends, the coordinator is gone.
		cancel(ErrInterrupted)
	}()

	var mu sync.Mutex
	encoder := json.NewEncoder(events)
	emit := func(happened event.Event) {
		mu.Lock()
		defer mu.Unlock()
		if err := encoder.Encode(happened); err != nil {
			cancel(err)
		}
	}
	if err := w.serve(ctx, request, emit); err != nil {
		emit(event.Event{Failure: err.Error()})
	}
	return nil
}

func (w Worker) serve(ctx context.Context, request Request, emit event.Sink) error {
	blueprint, err := w.Resolve(request.Machine)
	if err != nil {
		return err
	}
	session := spec.Session{Blueprint: blueprint, Stack: request.Stack, Suites: w.Suites, Options: request.Options, Emit: emit}
	return session.Run(ctx, unheard{})
}

// unheard stands in for a test: failed specs reach the coordinator as results.
type unheard struct{}

func (unheard) Fail() {}

// takeStdout keeps standard output for events, and discards what Ginkgo prints.
func takeStdout() (*os.File, error) {
	events, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, fmt.Errorf("duplicating standard output: %w", err)
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	if err := unix.Dup3(int(null.Fd()), unix.Stdout, 0); err != nil {
		return nil, fmt.Errorf("silencing standard output: %w", err)
	}
	return os.NewFile(uintptr(events), "events"), nil
}
