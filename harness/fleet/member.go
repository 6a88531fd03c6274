package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"rdmacheck/harness/fleet/remote"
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

// withDeadline bounds the work on one node or one pair.
func (f *Fleet) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	late := fmt.Errorf("the checks took longer than %s; --node-timeout allows more", f.settings.Deadline)
	return context.WithTimeoutCause(ctx, f.settings.Deadline, late)
}

// pool hands out connections. It keeps them between rounds when the whole fleet
// fits within the fan-out, which saves logging in and shipping again.
type pool struct {
	fleet *Fleet
	keep  bool

	mu   sync.Mutex
	idle map[string]*member
}

func (p *pool) get(ctx context.Context, name string) (*member, error) {
	p.mu.Lock()
	kept := p.idle[name]
	delete(p.idle, name)
	p.mu.Unlock()
	if kept != nil && kept.Lost() == nil {
		return kept, nil
	}
	if kept != nil {
		_ = kept.Close()
	}
	return p.fleet.connect(ctx, name)
}

// put ignores errors of hanging up, which say nothing about a node's results.
func (p *pool) put(used *member) {
	if !p.keep {
		_ = used.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[used.name] = used
}

func (p *pool) close() {
	var closing sync.WaitGroup
	for _, kept := range p.idle {
		closing.Go(func() { _ = kept.Close() })
	}
	closing.Wait()
}
