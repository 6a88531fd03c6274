package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
)

// Dialer connects to the nodes of one cluster.
type Dialer struct {
	Engine Engine
	Binary *Binary
	Limits Limits
}

// Node is a machine.Node in a cluster, reached through one connection.
type Node struct {
	*agent.Client
	link *link
}

// Dial starts the agent on a node, after sending the binary if the node does not see it.
func (d Dialer) Dial(ctx context.Context, name string) (*Node, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	link, err := startLink(d.Engine.Command(name, bootstrap(), d.Limits), d.Binary, d.Limits.Silence)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { link.fail(context.Cause(ctx)) })
	defer stop()
	select {
	case <-link.started:
	case <-link.broken.Done():
		return nil, errors.Join(context.Cause(link.broken), link.Close())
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
