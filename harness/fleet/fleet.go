// Package fleet checks the real nodes of a cluster: each alone, and then in pairs.
//
// Every node runs the ordinary worker on the machine "host", behind one ssh or
// srun connection. Nodes never log in to each other.
package fleet

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"rdmacheck/harness/fleet/remote"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// Settings are the user's choices for every fleet of a run.
type Settings struct {
	// Fanout is the most nodes that are connected at once.
	Fanout int
	// Silence is how long a node may give no sign of life.
	Silence time.Duration
	// Deadline bounds the checks of one node, and again those of one pair.
	Deadline time.Duration
	// NoPairs leaves out the checks between nodes.
	NoPairs bool
	// SSHConfig replaces the user's ssh configuration file.
	SSHConfig string
}

// Defaults suit a cluster of any size.
var Defaults = Settings{Fanout: 64, Silence: time.Minute, Deadline: 15 * time.Minute}

// Fleet is a value of --on that names real nodes.
type Fleet struct {
	name     string
	nodes    []string
	settings Settings
	dialer   remote.Dialer
	software stack.Stack
	// prefix is nil unless the stack has one.
	prefix *prefix
}

// Named reports whether a value of --on is a fleet.
func Named(name string) bool {
	engine, _, _ := strings.Cut(name, ":")
	return engine == "ssh" || engine == "slurm"
}

// New resolves a name for which Named holds. It connects to nothing.
func New(name string, software stack.Stack, settings Settings) (*Fleet, error) {
	engine, nodes, err := parseName(name, settings)
	if err != nil {
		return nil, err
	}
	executable, err := role.Executable()
	if err != nil {
		return nil, err
	}
	binary, err := remote.OpenBinary(executable)
	if err != nil {
		return nil, err
	}
	fleet := &Fleet{name: name, nodes: nodes, settings: settings, software: software}
	limits := remote.Limits{Silence: settings.Silence, Lifetime: settings.Deadline + settings.Silence}
	fleet.dialer = remote.Dialer{Engine: engine, Binary: binary, Limits: limits}
	if software.Prefix != "" {
		fleet.prefix = newPrefix(software.Prefix)
	}
	return fleet, nil
}

func parseName(name string, settings Settings) (remote.Engine, []string, error) {
	kind, list, listed := strings.Cut(name, ":")
	var engine remote.Engine = remote.SSH{Config: settings.SSHConfig}
	if kind == "slurm" {
		engine = remote.Slurm{}
	}
	if kind == "slurm" && !listed {
		if list = remote.Allocation(); list == "" {
			return nil, nil, errors.New("--on slurm needs an allocation; run it under salloc or sbatch, or name the nodes, as in slurm:n[01-64]")
		}
	}
	nodes, err := hostlist.Expand(list)
	if err != nil {
		return nil, nil, fmt.Errorf("--on %s: %w", kind, err)
	}
	slices.SortFunc(nodes, hostlist.Compare)
	return engine, nodes, nil
}

// checkEngine spares a thousand nodes the same error.
func (f *Fleet) checkEngine() error {
	command := f.dialer.Engine.Command(f.nodes[0], "", f.dialer.Limits)
	if errors.Is(command.Err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not in PATH, and is needed to reach the nodes", command.Args[0])
	}
	return command.Err
}
