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
	go func() { served <- agent.Serve(context.Background(), os.NewFile(agentDescriptor, "agent"), node) }()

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

// reapOrphans runs on the main thread, to which the kernel gives every orphan.
// Commands are children of other threads, and are left to those that wait for them.
func reapOrphans() {
	for {
		if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG|unix.WNOTHREAD, nil); pid <= 0 {
			return
		}
	}
}
