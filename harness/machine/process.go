package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// outputGrace bounds the wait for output that a process which left the
// command's session still holds open.
const outputGrace = 10 * time.Second

// Run implements Runner.
func (l *Local) Run(ctx context.Context, command Command) (Exit, error) {
	if err := context.Cause(ctx); err != nil {
		return Exit{}, err
	}
	process, err := l.prepare(command)
	if err != nil {
		return Exit{}, err
	}
	// The parent-death signal follows the thread that forked.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	started := time.Now()
	if err := process.Start(); err != nil {
		return Exit{}, startError(command.Args[0], err)
	}
	timedOut := supervise(ctx, process.Process, command.Timeout)
	elapsed := time.Since(started)
	waitErr := process.Wait()
	if err := context.Cause(ctx); err != nil {
		return Exit{}, err
	}
	if _, exited := errors.AsType[*exec.ExitError](waitErr); waitErr != nil && !exited && !errors.Is(waitErr, exec.ErrWaitDelay) {
		return Exit{}, fmt.Errorf("following %s: %w", command.Args[0], waitErr)
	}
	state := process.ProcessState
	exit := Exit{Code: state.ExitCode(), TimedOut: timedOut, Elapsed: elapsed, CPU: state.UserTime() + state.SystemTime()}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit.Signal = status.Signal()
		exit.Code = 128 + int(exit.Signal)
	}
	return exit, nil
}

func (l *Local) prepare(command Command) (*exec.Cmd, error) {
	env := slices.Concat(l.env, command.Env)
	path, err := lookPath(command.Args[0], env)
	if err != nil {
		return nil, err
	}
	process := &exec.Cmd{
		Path: path, Args: command.Args, Env: env, Dir: command.Dir,
		Stdout: command.Stdout, Stderr: command.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   outputGrace,
	}
	if !command.EndsWithStdin {
		process.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	switch stdin := command.Stdin.(type) {
	case nil:
	case *os.File:
		process.Stdin = stdin
		// An interactive command stays in the session that owns the terminal.
		process.SysProcAttr.Setsid = !term.IsTerminal(int(stdin.Fd()))
	default:
		// exec.Cmd's own copier would make Wait block until the reader ends.
		pipe, err := process.StdinPipe()
		if err != nil {
			return nil, err
		}
		go func() {
			_, _ = io.Copy(pipe, stdin) // A command need not read all its input.
			_ = pipe.Close()
		}()
	}
	return process, nil
}

// lookPath searches the command's PATH, where exec.LookPath searches this process's.
func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := ""
	for _, variable := range env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, ErrNotFound)
}

func startError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w (%w)", name, ErrNotFound, err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s: %w (%w)", name, ErrNotExecutable, err)
	default:
		return fmt.Errorf("starting %s: %w", name, err)
	}
}

// supervise returns once the process and the rest of its session have been ended.
// It leaves the process unreaped, so that its id cannot pass to another.
func supervise(ctx context.Context, process *os.Process, timeout time.Duration) (timedOut bool) {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		for errors.Is(unix.Waitid(unix.P_PID, process.Pid, nil, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
			continue
		}
	}()
	var deadline <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	select {
	case <-exited:
	case <-ctx.Done():
	case <-deadline:
		timedOut = true
	}
	_ = process.Kill() // It may have exited.
	<-exited
	killSession(process.Pid)
	return timedOut
}

// killSession goes by session because MPI launchers give each rank a process group of its own.
func killSession(session int) {
	killed := map[int]bool{session: true}
	// A member can fork while the list is being read, so repeat until none is new.
	for before := 0; before < len(killed); {
		before = len(killed)
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || killed[pid] {
				continue
			}
			if id, err := unix.Getsid(pid); err == nil && id == session {
				_ = unix.Kill(pid, unix.SIGKILL)
				killed[pid] = true
			}
		}
	}
}
