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

// Start connects to the first node, and returns it as a machine whose commands run on the stack.
func (f *Fleet) Start(ctx context.Context) (*machine.Machine, error) {
	if err := f.checkEngine(); err != nil {
		return nil, err
	}
	joined, err := f.connect(ctx, f.nodes[0])
	if err != nil {
		return nil, err
	}
	running := &machine.Machine{Offers: machine.Offers{DataPath: true}, Nodes: []machine.Node{joined}, Close: joined.Close}
	if f.prefix == nil {
		return running, nil
	}
	onStack, err := agent.Dial(ctx, joined.openHost(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, errors.Join(err, joined.Close())
	}
	running.Nodes[0] = relocate(onStack, f.prefix.dir, joined.software.Prefix)
	running.Close = func() error { return errors.Join(onStack.Close(), joined.Close()) }
	return running, nil
}
