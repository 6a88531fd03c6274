// Package sandbox runs a node in namespaces that need no privilege, with a
// stack's root as its own. Everything in it ends when its first process does,
// and that process ends when rdmacheck hangs up or dies.
package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// Kind is one sort of sandbox, furnished from a Config.
type Kind[Config any] struct {
	first    role.Role
	isolated bool
}

// Furnish runs inside a new sandbox and returns the node to serve. executable
// and env are those that the node's commands should get.
type Furnish[Config any] func(config Config, executable string, env []string) (machine.Node, error)

// order is what a sandbox's first process is told on its standard input.
type order[Config any] struct {
	Root       string
	Executable string
	Env        []string
	Config     Config
}

// Shared defines a sandbox that has the host's network and devices.
// Call it from a package-level variable declaration.
func Shared[Config any](name string, furnish Furnish[Config]) Kind[Config] {
	return Kind[Config]{first: role.Define(name, func([]string) error { return serve(furnish) })}
}

// Isolated is Shared with an empty network, and a host name and IPC of its own.
func Isolated[Config any](name string, furnish Furnish[Config]) Kind[Config] {
	kind := Shared(name, furnish)
	kind.isolated = true
	return kind
}

// Sandbox is a running node.
type Sandbox struct {
	*agent.Client
	first *exec.Cmd
}

// Start brings up a sandbox. ctx bounds the start alone.
func (k Kind[Config]) Start(ctx context.Context, software stack.Stack, config Config) (*Sandbox, error) {
	executable, err := role.Executable()
	if err != nil {
		return nil, err
	}
	var input, complaints bytes.Buffer
	err = gob.NewEncoder(&input).Encode(order[Config]{software.Root, executable, software.Env(), config})
	if err != nil {
		return nil, err
	}
	attributes, err := namespaces(k.isolated)
	if err != nil {
		return nil, err
	}
	near, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	first := &exec.Cmd{
		Path: executable, Args: k.first.Args(executable),
		Stdin: &input, Stderr: &complaints, ExtraFiles: []*os.File{far},
		SysProcAttr: attributes,
		// A collection during start-up costs more than the few megabytes it frees. Commands get Env, not this.
		Env: append(os.Environ(), "GOGC=400"),
	}
	err = first.Start()
	_ = far.Close()
	if err != nil {
		_ = near.Close()
		return nil, explain(fmt.Errorf("cannot create namespaces: %w", err))
	}

	sandbox := &Sandbox{first: first}
	if sandbox.Client, err = agent.Dial(ctx, near); err != nil {
		sandbox.end()
		if complaints.Len() > 0 {
			_, complaint, _ := strings.Cut(complaints.String(), ": ") // It begins with the role's name.
			err = errors.New(strings.TrimSpace(complaint))
		}
		if strings.Contains(err.Error(), errPrivilege.Error()) {
			err = explain(err)
		}
		return nil, err
	}
	return sandbox, nil
}

// Close ends every process in the sandbox, and returns once they have gone.
func (s *Sandbox) Close() error {
	err := s.Client.Close()
	s.end()
	return err
}

func (s *Sandbox) end() {
	_ = s.first.Process.Kill() // It may have exited.
	_ = s.first.Wait()         // It has just been killed.
}

func socketPair() (near, far *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("making a socket pair: %w", err)
	}
	return os.NewFile(uintptr(fds[0]), "sandbox"), os.NewFile(uintptr(fds[1]), "sandbox"), nil
}
