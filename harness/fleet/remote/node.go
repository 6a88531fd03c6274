package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
)

// Node is a machine.Node in a cluster, reached through one connection.
type Node struct {
	*agent.Client
	link *link
}

// Dial starts an agent on a node.
func (d Dialer) Dial(ctx context.Context, name string) (*Node, error) {
	link, err := d.start(ctx, name, agentRole)
	if err != nil {
		return nil, err
	}
	client, err := agent.Dial(ctx, link)
	if err != nil {
		return nil, err
	}
	return &Node{Client: client, link: link}, nil
}

// Run implements machine.Runner. If the node is lost, the error has the words of ssh or srun.
func (n *Node) Run(ctx context.Context, command machine.Command) (machine.Exit, error) {
	exit, err := n.Client.Run(ctx, command)
	if errors.Is(err, agent.ErrLost) {
		n.link.endsWithin(termGrace)
		err = cmp.Or(n.Lost(), err)
	}
	return exit, err
}

// Lost returns why the connection broke, or nil if it stands.
func (n *Node) Lost() error {
	if cause := context.Cause(n.link.broken); cause != nil {
		return fmt.Errorf("%w: %w", agent.ErrLost, cause)
	}
	return nil
}

// Close hangs up, and waits for the node to tidy up.
func (n *Node) Close() error { return errors.Join(n.link.Close(), n.Client.Close()) }
