package dat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/role"
)

// silenceLimit bounds the wait for a reply. The probe's watchdog answers long
// before, so silence means that the machine has stopped.
const silenceLimit = 10 * time.Minute

// process is a probe process on a node. It is also a libdat.Caller.
type process struct {
	side    side // for scenarios that are driven from here, call by call
	trace   bool
	orders  *io.PipeWriter
	replies *json.Decoder
	output  outputLog
	cancel  context.CancelCauseFunc

	ended chan struct{}
	exit  machine.Exit // set when ended
	err   error        // likewise
}

func startProcess(ctx context.Context, node machine.Runner, datConf string) (*process, error) {
	stdin, orders := io.Pipe()
	replies, stdout := io.Pipe()
	p := &process{orders: orders, replies: json.NewDecoder(replies), ended: make(chan struct{})}
	p.side.lib = libdat.Library{Caller: p}
	ctx, p.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(ctx, func() { _ = replies.Close() }) // Nobody may be reading.

	go func() {
		p.exit, p.err = node.Run(ctx, machine.Command{
			Args: probeRole.Args(node.Executable()),
			Env: []string{
				"DAT_OVERRIDE=" + datConf,
				ScenarioVariable + "=", // so that setting it never moves the environment
				"GOTRACEBACK=none",
				"GOGC=off",                  // The process is short-lived, and collecting slows its start.
				"GODEBUG=asyncpreemptoff=1", // Go's signals would interrupt the library's system calls.
			},
			Stdin: stdin, Stdout: stdout, Stderr: &p.output,
		})
		close(p.ended)
		_ = errors.Join(stdin.Close(), stdout.Close()) // Closing a pipe cannot fail.
	}()

	if _, err := p.receive(); err != nil {
		p.stop()
		if p.err != nil {
			return nil, fmt.Errorf("starting the probe: %w", p.err)
		}
		return nil, fmt.Errorf("the probe %v as it started: %s", p.exit, strings.TrimSpace(p.output.take()))
	}
	return p, nil
}

// stop kills the process and waits for it.
func (p *process) stop() {
	p.cancel(context.Canceled)
	<-p.ended
}

func (p *process) receive() (answer reply, err error) {
	silence := time.AfterFunc(silenceLimit, func() { p.cancel(errors.New("the probe stopped answering")) })
	defer silence.Stop()
	err = p.replies.Decode(&answer)
	return answer, err
}

// ask sends an order. If the process dies of it, the reply says how.
func (p *process) ask(next order) reply {
	next.Trace = p.trace
	_ = json.NewEncoder(p.orders).Encode(next) // If the process is gone, receive says so.
	answer, err := p.receive()
	if err == nil {
		return answer
	}
	if _, garbled := errors.AsType[*json.SyntaxError](err); garbled {
		p.cancel(fmt.Errorf("reading the probe's reply: %w", err))
	}
	<-p.ended
	return p.obituary()
}

// Call implements libdat.Caller.
func (p *process) Call(function string, args ...libdat.Arg) uint64 {
	answer := p.ask(order{Function: function, Args: args})
	if answer.Trouble != nil || answer.Fault != "" {
		panic(answer)
	}
	for i, changed := range answer.Args {
		copy(args[i].Buffer, changed.Buffer)
	}
	return answer.Result
}

// Go's runtime catches a fault in C code on its own threads, names the signal and exits.
var caughtSignal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|\[signal )(SIG[A-Z]+): `)
})

func (p *process) obituary() reply {
	output := p.output.peek()
	switch {
	case p.err != nil:
		return reply{Fault: p.err.Error()}
	case p.exit.Code == role.ExitFault, p.exit.Signal == syscall.SIGKILL, p.exit.Signal == syscall.SIGTERM:
		return reply{Fault: fmt.Sprintf("the probe %v: %s", p.exit, strings.TrimSpace(output))}
	}

	detail := fmt.Sprintf("ended the process with status %d", p.exit.Code)
	if p.exit.Signal != 0 {
		detail = "crashed with " + unix.SignalName(p.exit.Signal)
	} else if match := caughtSignal().FindStringSubmatch(output); match != nil {
		detail = "crashed with " + match[1]
	}
	if _, lastCall, traced := strings.CutLast(output, tracePrefix); traced {
		function, _, _ := strings.Cut(lastCall, "\n")
		detail += " during " + function
	}
	return reply{Trouble: &Trouble{Kind: Crashed, Detail: detail}}
}
