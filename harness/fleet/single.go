package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
)

// RequireOneNode is for the commands that have one input and one output.
func (f *Fleet) RequireOneNode() error {
	if len(f.nodes) == 1 {
		return nil
	}
	engine, _, _ := strings.Cut(f.name, ":")
	return fmt.Errorf("%.60s has %d nodes, and this command works on one, such as %s:%s; only `rdmacheck run` takes several",
		f.name, len(f.nodes), engine, f.nodes[0])
}

// Single is one node as a machine, whose commands run on the stack.
type Single struct {
	*machine.Machine
	member *member
	// paths turns those of the user's prefix into those of the node's copy.
	paths *strings.Replacer
}

// Start connects to the first node.
func (f *Fleet) Start(ctx context.Context) (*Single, error) {
	if err := f.checkEngine(); err != nil {
		return nil, err
	}
	joined, err := f.connect(ctx, f.nodes[0])
	if err != nil {
		return nil, err
	}
	single := &Single{
		Machine: &machine.Machine{Offers: machine.Offers{DataPath: true}, Nodes: []machine.Node{joined}, Close: joined.Close},
		member:  joined,
		paths:   strings.NewReplacer(f.software.Prefix, joined.software.Prefix),
	}
	if f.prefix == nil {
		return single, nil
	}
	onStack, err := agent.Dial(ctx, joined.openHost(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, errors.Join(err, joined.Close())
	}
	single.Nodes[0] = relocated{Node: onStack, paths: single.paths}
	single.Close = func() error { return errors.Join(onStack.Close(), joined.Close()) }
	return single, nil
}
