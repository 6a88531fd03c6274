package remote

import (
	"context"
	"errors"

	"rdmacheck/harness/role"
)

// Dialer connects to the nodes of one cluster.
type Dialer struct {
	Engine Engine
	Binary *Binary
	Limits Limits
}

// start returns once a role runs on a node, after sending the binary if the node does not see it.
func (d Dialer) start(ctx context.Context, name string, played role.Role) (*link, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	link, err := startLink(d.Engine.Command(name, bootstrap(), d.Limits), d.Binary, played, d.Limits.Silence)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { link.fail(context.Cause(ctx)) })()
	select {
	case <-link.started:
		return link, nil
	case <-link.broken.Done():
		return nil, errors.Join(context.Cause(link.broken), link.Close())
	}
}
