package containers

import (
	"context"
	"slices"
	"strings"
	"sync"

	"rdmacheck/harness/cache"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/run"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
)

// Site is the run.Site of an image. All the machines that run inside a container
// share one; the others share one copy of the image's files.
type Site struct {
	engine    *Engine
	image     Image
	stackName string

	nodeMutex sync.Mutex
	node      *node

	filesMutex sync.Mutex
	files      *cache.Entry
}

// Image is the image that the site offers.
func (s *Site) Image() Image { return s.image }

// Prepare implements run.Site.
func (s *Site) Prepare(ctx context.Context, blueprint machine.Blueprint) (machine.Runner, stack.Stack, error) {
	if !RunsInside(blueprint) {
		software, err := s.Files(ctx)
		if err != nil {
			return nil, stack.Stack{}, err
		}
		return run.Here{Stack: software}.Prepare(ctx, blueprint)
	}
	inside, err := s.Node(ctx)
	return inside, stack.Stack{Name: s.stackName, Root: "/"}, err
}

// RunsInside reports whether a machine is started in the container. A VM needs
// QEMU, which the stack need not have, and real adapters need their netdevs,
// which a container without a network lacks. Those take the image's files.
func RunsInside(blueprint machine.Blueprint) bool {
	if blueprint.Fidelity != machine.Real {
		return blueprint.Fidelity == machine.Simulated
	}
	here, err := topology.Local()
	return err == nil && len(here.Adapters) == 0
}

// Node returns the container, and starts it the first time.
func (s *Site) Node(ctx context.Context) (machine.Node, error) {
	s.nodeMutex.Lock()
	defer s.nodeMutex.Unlock()
	if s.node == nil {
		started, err := s.engine.startNode(ctx, s.image)
		if err != nil {
			return nil, err
		}
		s.node = started
	}
	return s.node, nil
}

// Files returns the image as a root that this process can read.
func (s *Site) Files(ctx context.Context) (stack.Stack, error) {
	s.filesMutex.Lock()
	defer s.filesMutex.Unlock()
	if s.files == nil {
		entry, err := s.engine.export(ctx, s.image)
		if err != nil {
			return stack.Stack{}, err
		}
		s.files = entry
	}
	variables := slices.DeleteFunc(slices.Clone(s.image.Env), func(setting string) bool { return strings.HasPrefix(setting, "HOME=") })
	return stack.Stack{Name: s.stackName, Root: s.files.Path(exportedRoot), Variables: variables}, nil
}

// Close implements run.Site.
func (s *Site) Close() error {
	if s.files != nil {
		s.files.Release()
	}
	if s.node == nil {
		return nil
	}
	return s.node.Close()
}
