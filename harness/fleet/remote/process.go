package remote

import (
	"context"
	"fmt"
	"io"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
)

// Process is one role on a node, with no agent before it. That halves the cost
// of a short check. As a machine.Runner, it takes a command's streams and no more.
type Process struct{ link *link }

// Start starts a role, which must call Connect and end when its input does.
func (d Dialer) Start(ctx context.Context, name string, played role.Role) (*Process, error) {
	link, err := d.start(ctx, name, played)
	if err != nil {
		return nil, err
	}
	return &Process{link}, nil
}

// Executable implements machine.Runner.
func (*Process) Executable() string { return "rdmacheck" }

// Run joins the role to the command's input and output, and waits for its end.
func (p *Process) Run(ctx context.Context, command machine.Command) (machine.Exit, error) {
	defer context.AfterFunc(ctx, func() {
		p.link.fail(context.Cause(ctx))
		p.link.terminate()
	})()
	go func() {
		_, _ = io.Copy(p.link, command.Stdin) // A role need not read all its input.
		_ = p.link.input.Close()
	}()
	_, reason := io.Copy(command.Stdout, p.link)
	_ = p.link.Close()
	if p.link.process.ProcessState.Success() {
		return machine.Exit{}, nil
	}
	return machine.Exit{}, fmt.Errorf("%w: %w", agent.ErrLost, reason)
}

// Close hangs up, and waits for the node to tidy up.
func (p *Process) Close() error { return p.link.Close() }
