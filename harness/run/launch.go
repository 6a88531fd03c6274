package run

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/role"
	"rdmacheck/harness/verdict"
)

// WorkerRole is played by the Worker that the main package puts together.
const WorkerRole role.Role = "worker"

// cleanupGrace is how long a cancelled worker has to end its machine.
const cleanupGrace = 10 * time.Second

// Launch runs one worker through runner and passes on its events. Whatever
// becomes of the worker, every planned result is emitted, and a failure is
// emitted as an error result.
func Launch(ctx context.Context, runner machine.Runner, request Request, emit event.Sink) {
	stream := &workerStream{emit: emit, arrived: map[check]int{}}
	err := stream.follow(ctx, runner, request)
	pending := stream.settle()
	if err == nil && (!stream.started || len(pending) > 0) {
		err = errors.New("the worker ended early")
	}
	if err == nil {
		return
	}
	err = cmp.Or(context.Cause(ctx), err)
	for _, result := range pending {
		result.Status, result.Message = verdict.Error, verdict.NotRun+err.Error()
		emit(event.Event{Result: &result})
	}
	emit(Unavailable(err))
}

// Unavailable is the event for a machine on which checks could not start or finish.
func Unavailable(cause error) event.Event {
	result := verdict.New(requirement.MachineAvailable, verdict.Subject{Name: "machine"})
	result.Message = cause.Error()
	return event.Event{Extra: &result}
}

type workerStream struct {
	emit    event.Sink
	started bool
	planned []verdict.Result
	arrived map[check]int
	failure error
}

func (s *workerStream) follow(ctx context.Context, runner machine.Runner, request Request) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	// Cancelling closes the worker's input first, and kills it only if it lingers.
	held, release := io.Pipe()
	defer release.Close()
	killCtx, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	defer context.AfterFunc(ctx, func() {
		_ = release.Close()
		time.AfterFunc(cleanupGrace, kill)
	})()

	events, output := io.Pipe()
	read := make(chan struct{})
	go func() {
		defer close(read)
		s.read(events)
	}()
	var stderr bytes.Buffer
	exit, err := runner.Run(killCtx, machine.Command{
		Args:          WorkerRole.Args(runner.Executable()),
		EndsWithStdin: true,
		Stdin:         io.MultiReader(bytes.NewReader(append(line, '\n')), held),
		Stdout:        output,
		Stderr:        &stderr,
	})
	_ = output.Close()
	<-read
	if err == nil && !exit.Succeeded() {
		err = fmt.Errorf("the worker %s%s", exit, excerpt(stderr.String()))
	}
	return cmp.Or(s.failure, err)
}

func (s *workerStream) read(events io.Reader) {
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		// A login shell on another node may print a greeting first. Should a line
		// be a lost event, its result stays pending and becomes an error.
		var happened event.Event
		if json.Unmarshal(line, &happened) == nil {
			s.handle(happened)
		}
	}
}

func (s *workerStream) handle(happened event.Event) {
	switch {
	case happened.Failure != "":
		s.failure = errors.New(happened.Failure)
		return
	case happened.Started != nil:
		s.started = true
	case happened.Planned != nil:
		s.planned = happened.Planned
	case happened.Result != nil:
		s.arrived[checkOf(happened.Result)]++
	}
	s.emit(happened)
}

// check matches a result to its plan. Their order cannot, since a line may be lost.
type check struct {
	requirement string
	subject     verdict.Subject
}

func checkOf(result *verdict.Result) check { return check{result.Requirement, result.Subject} }

// settle returns the planned results that never came.
func (s *workerStream) settle() []verdict.Result {
	var pending []verdict.Result
	for _, result := range s.planned {
		key := checkOf(&result)
		if s.arrived[key]--; s.arrived[key] < 0 {
			pending = append(pending, result)
		}
	}
	return pending
}

// excerpt is the start of what a dying worker printed, ready to end a message.
func excerpt(stderr string) string {
	const most = 600
	text := strings.Join(strings.Fields(stderr), " ")
	if text == "" {
		return ""
	}
	return ": " + strings.ToValidUTF8(text[:min(len(text), most)], "")
}
