package mpi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

var supervisorRole = role.Define("mpi-supervisor", supervise)

// Launch is the part of a job that runs on one node. Its supervisor runs the
// command and prints an Event for all that happens. It kills everything that
// the command started when the command ends or its own input closes.
type Launch struct {
	Folder  string   // private to the job
	Command []string // a launcher, a launcher's daemon or a lone rank
	Unset   []string // globs of environment variables to drop
	Set     []string // NAME=VALUE, added after that
	// Linger keeps the job after the command has ended, since a daemon may detach itself.
	Linger bool
}

// Args is the supervisor's command line.
func (l Launch) Args(executable string) []string {
	encoded, _ := json.Marshal(l) // Launch holds only strings.
	return supervisorRole.Args(executable, string(encoded))
}

func (l Launch) environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(l.Unset, func(glob string) bool {
			matched, _ := path.Match(glob, name) // The globs are rdmacheck's own.
			return matched
		})
	})
	return slices.Concat(kept, []string{"TMPDIR=" + l.Folder}, l.Set)
}

const (
	sampleEvery = 200 * time.Millisecond
	// maxLine is where a longer line of output is split.
	maxLine = 64 << 10
)

type supervisor struct {
	mu      sync.Mutex
	events  *json.Encoder
	readers sync.WaitGroup
	family  family
}

func supervise(args []string) error {
	var launch Launch
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &launch) != nil || len(launch.Command) == 0 {
		return fmt.Errorf("want a launch, not %q", args)
	}
	// SIGPIPE is among them so that the job is cleaned up when nobody reads the events.
	ctx, stop := signal.NotifyContext(context.Background(), unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGPIPE)
	defer stop()
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end of the input will do.
		cancel()
	}()
	listener, err := prepare(launch.Folder)
	if err != nil {
		return err
	}
	s := &supervisor{events: json.NewEncoder(os.Stdout)}
	s.readers.Go(func() { s.accept(listener) })
	end, err := s.run(ctx, launch)
	s.family.killAll()
	// Connections that are already waiting are accepted before this one.
	last, dialErr := dialSupervisor(launch.Folder, greeting{Rank: Launcher})
	if err := errors.Join(err, dialErr); err != nil {
		return err
	}
	s.readers.Wait()
	if end != nil {
		s.emit(Event{Rank: Launcher, End: end})
	}
	return errors.Join(last.Close(), listener.Close())
}

func prepare(folder string) (net.Listener, error) {
	err := errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}),
		os.Chmod(folder, 0o700),
		os.Chdir(folder),
	)
	if err != nil {
		return nil, fmt.Errorf("preparing the job: %w", err)
	}
	return net.Listen("unix", socketName)
}

// run returns how the launcher ended, or nil if ctx ended first.
func (s *supervisor) run(ctx context.Context, launch Launch) (*End, error) {
	output, outputEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	launcher := exec.CommandContext(ctx, launch.Command[0], launch.Command[1:]...)
	launcher.Env = launch.environment()
	launcher.Stdout, launcher.Stderr = outputEnd, outputEnd
	launcher.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	runtime.LockOSThread() // The parent-death signal follows the thread that forked.
	if err := errors.Join(launcher.Start(), outputEnd.Close()); err != nil {
		return nil, err
	}
	s.readers.Go(func() { s.forward(Launcher, bufio.NewReaderSize(output, maxLine)) })
	ended := make(chan struct{})
	go func() {
		_ = launcher.Wait() // ProcessState says more.
		close(ended)
	}()
	s.keepClock(ended)
	if launch.Linger {
		s.keepClock(ctx.Done())
	}
	if ctx.Err() != nil {
		return nil, nil //nolint:nilerr // Being told to end is no error.
	}
	end := &End{Code: launcher.ProcessState.ExitCode()}
	if status, ok := launcher.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		end.Signal = status.Signal()
	}
	return end, nil
}

func (s *supervisor) keepClock(until <-chan struct{}) {
	var clock Clock
	var lastCPU time.Duration
	for last := time.Now(); ; {
		select {
		case <-until:
			return
		case <-time.After(sampleEvery):
		}
		busy, cpu := s.family.sample()
		used := max(0, cpu-lastCPU)
		clock.CPU += used
		if !busy {
			// The bound keeps a computer that was suspended from passing for a job that slept.
			clock.Asleep += max(0, min(time.Since(last), 2*sampleEvery)-used)
		}
		last, lastCPU = time.Now(), cpu
		s.emit(Event{Rank: Launcher, Clock: &clock})
	}
}

// accept ends at a greeting that is neither a rank's nor a request.
func (s *supervisor) accept(listener net.Listener) {
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		reader := bufio.NewReaderSize(connection, maxLine)
		line, _ := reader.ReadBytes('\n')
		var hello greeting
		switch {
		case json.Unmarshal(line, &hello) != nil: // It was killed as it connected.
		case hello.Rank != Launcher:
			s.readers.Go(func() {
				s.forward(hello.Rank, reader)
				s.emit(Event{Rank: hello.Rank, Gone: true})
			})
		case hello.Launch != "":
			s.emit(Event{Rank: Launcher, Launch: hello.Launch})
		default:
			return
		}
	}
}

func (s *supervisor) forward(rank int, output *bufio.Reader) {
	for {
		line, _, err := output.ReadLine()
		if err != nil {
			return
		}
		text, encoded, marked := strings.Cut(string(line), progressMark)
		if text != "" {
			s.emit(Event{Rank: rank, Output: text})
		}
		var progress Progress
		if marked && json.Unmarshal([]byte(encoded), &progress) == nil {
			s.emit(Event{Rank: rank, Progress: &progress})
		}
	}
}

func (s *supervisor) emit(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.events.Encode(event) // SIGPIPE ends the job.
}
