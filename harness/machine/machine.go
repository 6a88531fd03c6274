// Package machine is the one interface through which specs reach hardware,
// whether it is real, emulated or simulated.
package machine

import (
	"context"
	"io/fs"

	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
)

// Fidelity says how close a machine is to real hardware.
type Fidelity string

// The fidelities.
const (
	Real      Fidelity = "real"
	Emulated  Fidelity = "emulated"
	Simulated Fidelity = "simulated"
)

// SimulatedVariable is set for commands on a simulated machine, so that an
// rdmacheck started there does not take its host for real.
const SimulatedVariable = "RDMACHECK_SIMULATED"

// Blueprint is a machine that has a name and has not been started.
type Blueprint struct {
	Name        string   `json:"name"`
	Fidelity    Fidelity `json:"fidelity"`
	Description string   `json:"description"`
	// File is the user's file that Name refers to, if there is one.
	File string `json:"-"`
	// Start brings up a new copy. ctx bounds the start alone: the machine
	// lives until it is closed or this process ends.
	Start func(ctx context.Context, software stack.Stack) (*Machine, error) `json:"-"`
}

// Offers is what specs may rely on.
type Offers struct {
	// DataPath means that adapters move packets, so connections can be made.
	DataPath bool
	// Isolated means that no traffic can leave the machine and that it is thrown
	// away afterwards, so a probe may misbehave and may reconfigure it.
	Isolated bool
	// Slow means that the processor is emulated, so deadlines must be longer.
	Slow bool
}

// Machine is running hardware with a stack on it.
type Machine struct {
	Offers Offers
	// Nodes has one node, or two that share a cable.
	Nodes []Node
	// KernelWarnings returns the oopses and warnings logged since the start.
	// It is nil unless the machine has a kernel of its own.
	KernelWarnings func(ctx context.Context) ([]string, error)
	// Close ends everything that runs on the machine.
	Close func() error
}

// Runner starts commands somewhere.
type Runner interface {
	// Executable is the path of rdmacheck there.
	Executable() string
	// Run waits for a command, and then ends whatever it left running. An error
	// means that the command could not be started or followed, or that ctx was
	// cancelled. Whatever the command itself did, a crash included, is in Exit.
	Run(ctx context.Context, command Command) (Exit, error)
}

// Node is one computer of a machine. Its methods may be called concurrently.
type Node interface {
	Runner
	// Name is the node's host name.
	Name() string
	// Topology reads the hardware as it is now.
	Topology(ctx context.Context) (topology.Topology, error)
	// ReadFile returns a file as commands on the node see it.
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// WriteScratch stores a file in a new folder of its own, which is removed
	// with the machine, and returns the file's path.
	WriteScratch(ctx context.Context, name string, content []byte, mode fs.FileMode) (string, error)
}

// Diagnosis is one line of `rdmacheck doctor`.
type Diagnosis struct {
	Subject string // what was looked at, such as "QEMU"
	Ready   bool
	Detail  string // what was found
	Remedy  string // how to get it, when it is not ready
}
