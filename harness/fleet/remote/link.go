package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"rdmacheck/harness/role"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// tidyGrace is how long a node gets to clean up after its input has ended.
	tidyGrace = 10 * time.Second
	// termGrace is how long ssh or srun gets after SIGTERM, on which srun cancels its step.
	termGrace = 5 * time.Second
	// writeChunk is small enough for a slow line to take within any limit on silence.
	writeChunk = 64 << 10
)

var errHungUp = errors.New("the connection was closed")

// link is one ssh or srun process, as a byte stream to the role behind it.
type link struct {
	process *exec.Cmd
	input   io.WriteCloser
	data    *io.PipeReader

	// started is closed once the role runs, and ended once the process has been reaped.
	started, ended chan struct{}
	// signs counts the node's signs of life.
	signs atomic.Int64
	// occupied means that the node has something to tidy up.
	occupied atomic.Bool
	// broken is cancelled with the first reason why the link is of no more use.
	broken context.Context //nolint:containedctx // It is the link's state, not a call's.
	fail   context.CancelCauseFunc
	hangUp func()
}

// startLink starts the process and sends bootstrap.sh its values.
func startLink(process *exec.Cmd, binary *Binary, played role.Role, silence time.Duration) (*link, error) {
	l := &link{process: process, started: make(chan struct{}), ended: make(chan struct{})}
	var stdout, stderr lastWords
	output, outputFeed := io.Pipe()
	process.Stdout, process.Stderr = outputFeed, &stderr
	// Ctrl-C must reach rdmacheck alone, which then lets the nodes tidy up.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.WaitDelay = termGrace
	var err error
	if l.input, err = process.StdinPipe(); err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	l.broken, l.fail = context.WithCancelCause(context.Background())
	l.hangUp = sync.OnceFunc(l.end)
	var dataFeed *io.PipeWriter
	l.data, dataFeed = io.Pipe()
	context.AfterFunc(l.broken, func() {
		dataFeed.CloseWithError(context.Cause(l.broken))
		l.hangUp()
	})

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		l.follow(output, binary, dataFeed, &stdout)
	}()
	go func() {
		defer close(l.ended)
		_ = process.Wait() // ProcessState has the status.
		_ = outputFeed.Close()
		<-drained
		l.fail(l.exitReason(cmp.Or(stderr.String(), stdout.String())))
	}()
	go l.watch(silence)

	// If the process has failed already, its exit says why.
	_, _ = fmt.Fprintf(l.input, "%s\n%s\n%s\n", binary.path, binary.identity, played.Args("")[1])
	return l, nil
}

// follow acts on the node's output until it ends.
func (l *link) follow(output io.Reader, binary *Binary, data, noise io.Writer) {
	markStarted := sync.OnceFunc(func() { close(l.started) })
	err := readOutput(output, nodeEvents{
		ship: func(processor string) error {
			l.occupied.Store(true)
			return binary.ship(l, processor)
		},
		noise: func(line string) { fmt.Fprintln(noise, line) },
		data: func(bytes []byte) error {
			l.signs.Add(1)
			l.occupied.Store(true)
			markStarted()
			if len(bytes) == 0 {
				return nil
			}
			_, err := data.Write(bytes)
			return err
		},
	})
	if err != nil {
		l.fail(err)
		_, _ = io.Copy(io.Discard, output)
	}
}

func (l *link) exitReason(words string) error {
	if words != "" {
		return errors.New(words)
	}
	return fmt.Errorf("%s ended without a message (%s)", l.process.Args[0], l.process.ProcessState)
}

// watch breaks the link when the node falls silent. It counts ticks rather than
// time, so that stopping rdmacheck with Ctrl-Z does not count against the node.
func (l *link) watch(silence time.Duration) {
	const ticksOfSilence = 10
	ticker := time.NewTicker(silence / ticksOfSilence)
	defer ticker.Stop()
	for quiet := 0; quiet <= ticksOfSilence; quiet++ {
		select {
		case <-l.broken.Done():
			return
		case <-ticker.C:
		}
		if l.signs.Swap(0) > 0 {
			quiet = 0
		}
	}
	l.fail(fmt.Errorf("no sign of life for %s", silence))
	l.terminate()
}

func (l *link) Read(data []byte) (int, error) { return l.data.Read(data) }

// Write counts a full chunk that was taken as a sign of life, since a node says
// nothing while it receives the binary.
func (l *link) Write(data []byte) (int, error) {
	written := 0
	for written < len(data) {
		n, err := l.input.Write(data[written:min(len(data), written+writeChunk)])
		if written += n; err != nil {
			return written, err
		}
		if n == writeChunk {
			l.signs.Add(1)
		}
	}
	return written, nil
}

// Close returns once the process has ended.
func (l *link) Close() error {
	l.fail(errHungUp)
	l.hangUp()
	return nil
}

// end closes the node's input, which makes it tidy up and exit, and insists if it does not.
func (l *link) end() {
	_ = l.input.Close()
	if l.occupied.Load() && l.endsWithin(tidyGrace) {
		return
	}
	l.terminate()
	if !l.endsWithin(termGrace) {
		_ = l.process.Process.Signal(os.Kill)
		<-l.ended
	}
}

func (l *link) terminate() {
	_ = l.process.Process.Signal(syscall.SIGTERM) // It may have ended.
}

func (l *link) endsWithin(limit time.Duration) bool {
	select {
	case <-l.ended:
		return true
	case <-time.After(limit):
		return false
	}
}
