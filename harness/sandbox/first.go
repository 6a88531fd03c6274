package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/machine/agent"
)

// agentDescriptor is the first of exec.Cmd's ExtraFiles.
const agentDescriptor = 3

// Only during initialization can the main goroutine claim the main thread, which reapOrphans needs.
func init() {
	if os.Getpid() == 1 {
		runtime.LockOSThread()
	}
}

// serve is the first process of a sandbox.
func serve[Config any](furnish Furnish[Config]) error {
	if os.Getpid() != 1 {
		return errors.New("not in a new sandbox")
	}
	var told order[Config]
	if err := gob.NewDecoder(os.Stdin).Decode(&told); err != nil {
		return fmt.Errorf("reading the sandbox's description: %w", err)
	}
	executable, err := enterRoot(told.Root, told.Executable)
	if err != nil {
		return err
	}
	node, err := furnish(told.Config, executable, told.Env)
	if err != nil {
		return err
	}

	unix.CloseOnExec(agentDescriptor)
	if err := unix.SetNonblock(agentDescriptor, true); err != nil {
		return err
	}
	served := make(chan error)
	line := lifeline{File: os.NewFile(agentDescriptor, "agent"), cut: served}
	go func() { served <- agent.Serve(context.Background(), line, node) }()

	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	for {
		select {
		case err := <-served:
			return err
		case <-deaths:
			reapOrphans()
		}
	}
}

// lifeline tells of a hang-up at once. The agent would first wait for its
// commands, where leaving makes the kernel end them all.
type lifeline struct {
	*os.File
	cut chan<- error
}

func (l lifeline) Read(data []byte) (int, error) {
	length, err := l.File.Read(data)
	if err != nil {
		l.cut <- nil
	}
	return length, err
}

// reapOrphans runs on the main thread, to which the kernel gives every orphan.
// Commands are children of other threads, and are left to those that wait for them.
func reapOrphans() {
	for {
		if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG|unix.WNOTHREAD, nil); pid <= 0 {
			return
		}
	}
}
