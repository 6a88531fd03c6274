package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"rdmacheck/harness/fleet/remote"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// member is a node that is connected and has the stack.
type member struct {
	*remote.Node
	name string
	// software is the stack as this node sees it.
	software stack.Stack
}

func (f *Fleet) connect(ctx context.Context, name string) (*member, error) {
	node, err := f.dialer.Dial(ctx, name)
	if err != nil {
		return nil, err
	}
	joined := &member{Node: node, name: name, software: f.software}
	if f.prefix != nil {
		if joined.software.Prefix, err = f.prefix.place(ctx, node); err != nil {
			return nil, errors.Join(err, node.Close())
		}
		joined.software.Variables = slices.Concat(f.software.Variables, f.prefix.variablesAt(joined.software.Prefix))
	}
	return joined, nil
}

// WorkerRole is a run.Worker that uses remote.Connect. The main package puts it together.
const WorkerRole role.Role = "fleet-worker"

// workplace is where one worker runs.
type workplace interface {
	machine.Runner
	io.Closer
}

// openWorkplace does without an agent unless there is a prefix to look for first.
func (f *Fleet) openWorkplace(ctx context.Context, name string) (workplace, stack.Stack, error) {
	if f.prefix == nil {
		worker, err := f.dialer.Start(ctx, name, WorkerRole)
		return worker, f.software, err
	}
	joined, err := f.connect(ctx, name)
	if err != nil {
		return nil, stack.Stack{}, err
	}
	return joined, joined.software, nil
}

// withDeadline bounds the work on one node or one pair.
func (f *Fleet) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	late := fmt.Errorf("the checks took longer than %s; --node-timeout allows more", f.settings.Deadline)
	return context.WithTimeoutCause(ctx, f.settings.Deadline, late)
}
