package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

// A launcher starts its daemon on another host by running "AGENT HOST COMMAND",
// where AGENT is usually ssh. These roles take its place, so no launcher ever
// logs in anywhere.
var (
	pretendRole = role.Define("mpi-agent-pretend", pretend)
	hostRole    = role.Define("mpi-agent-host", becomeHost)
	relayRole   = role.Define("mpi-agent-relay", relay)
)

// NoSecondHost starts the message of an agent that may not make namespaces.
const NoSecondHost = "cannot make the namespaces of a second host"

// PretendAgent is a script that runs the command on this node, under another
// host name and with System V IPC of its own. MPIs take that for another host.
func PretendAgent(executable string) []byte { return agentScript(pretendRole.Args(executable)) }

// RelayAgent is a script that hands the command to the supervisor as Event.Launch.
func RelayAgent(executable string) []byte { return agentScript(relayRole.Args(executable)) }

func agentScript(command []string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\nexec %s \"${0%%/*}\" \"$@\"\n", shellescape.QuoteCommand(command))
}

// request is what a launcher asks of its agent.
type request struct{ folder, host, command string }

func parseRequest(args []string) (request, error) {
	// Options meant for ssh come before the host.
	host := 1 + slices.IndexFunc(args[min(1, len(args)):], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if host < 1 || host+1 >= len(args) {
		return request{}, fmt.Errorf("want a folder, a host and a command, not %q", args)
	}
	return request{folder: args[0], host: args[host], command: strings.Join(args[host+1:], " ")}, nil
}

func relay(args []string) error {
	asked, err := parseRequest(args)
	if err != nil {
		return err
	}
	supervisor, err := dialSupervisor(asked.folder, greeting{Rank: Launcher, Launch: asked.command})
	if err != nil {
		return err
	}
	return supervisor.Close()
}

func pretend(args []string) error {
	asked, err := parseRequest(args)
	if err != nil {
		return err
	}
	// Whoever may make the namespaces outright keeps their privileges, and saves a process.
	runtime.LockOSThread()
	if unix.Unshare(unix.CLONE_NEWUTS|unix.CLONE_NEWIPC) == nil {
		return becomeHost([]string{asked.host, asked.command})
	}
	command := hostRole.Args("/proc/self/exe", asked.host, asked.command)
	host := exec.Command(command[0], command[1:]...)
	host.Stdin, host.Stdout, host.Stderr = os.Stdin, os.Stdout, os.Stderr
	host.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
		Pdeathsig:   unix.SIGKILL,
	}
	if err := host.Start(); err != nil {
		return fmt.Errorf("%s: %w", NoSecondHost, err)
	}
	err = host.Wait()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		os.Exit(failed.ExitCode())
	}
	return err
}

// becomeHost takes a host name and a shell command.
func becomeHost(args []string) error {
	if len(args) != 2 {
		return fmt.Errorf("want a host and a command, not %q", args)
	}
	if err := unix.Sethostname([]byte(args[0])); err != nil {
		return fmt.Errorf("%s: %w", NoSecondHost, err)
	}
	return unix.Exec("/bin/sh", []string{"sh", "-c", args[1]}, os.Environ())
}
