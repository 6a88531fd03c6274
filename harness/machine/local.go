package machine

import (
	"context"
	"io/fs"
	"os"

	"rdmacheck/harness/topology"
)

// Local is the node that this process runs on. Every other node is a Local
// behind an agent.
type Local struct {
	executable string
	env        []string
	scratch    scratch
}

// NewLocal returns a node whose commands get env, and on which rdmacheck is at executable.
func NewLocal(executable string, env []string) *Local {
	return &Local{executable: executable, env: env}
}

// Executable implements Runner.
func (l *Local) Executable() string { return l.executable }

// Name implements Node.
func (l *Local) Name() string {
	name, _ := os.Hostname() // uname cannot fail.
	return name
}

// Topology implements Node.
func (l *Local) Topology(context.Context) (topology.Topology, error) { return topology.Local() }

// ReadFile implements Node.
func (l *Local) ReadFile(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) }

// WriteScratch implements Node.
func (l *Local) WriteScratch(_ context.Context, name string, content []byte, mode fs.FileMode) (string, error) {
	return l.scratch.write(name, content, mode)
}

// Close removes the scratch files.
func (l *Local) Close() error { return l.scratch.remove() }
