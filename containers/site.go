package containers

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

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
	files      *exported
}

// Prepare implements run.Site.
func (s *Site) Prepare(ctx context.Context, blueprint machine.Blueprint) (run.Placement, error) {
	if !RunsInside(blueprint) {
		software, err := s.Files(ctx)
		if err != nil {
			return run.Placement{}, err
		}
		return run.Here{Stack: software}.Prepare(ctx, blueprint)
	}
	inside, err := s.container(ctx)
	if err != nil {
		return run.Placement{}, err
	}
	name, err := carryIn(ctx, inside, blueprint)
	software := stack.Stack{Name: s.stackName, Root: "/", Provenance: s.image.Provenance}
	return run.Placement{Runner: inside, Machine: name, Stack: software}, err
}

// carryIn copies the file that a machine is made from, and returns the
// machine's name in the container.
func carryIn(ctx context.Context, inside machine.Node, blueprint machine.Blueprint) (string, error) {
	if blueprint.File == "" {
		return blueprint.Name, nil
	}
	content, err := os.ReadFile(blueprint.File)
	if err != nil {
		return "", err
	}
	copied, err := inside.WriteScratch(ctx, blueprint.File, content, 0o644)
	kind, rest, _ := strings.Cut(blueprint.Name, ":")
	return kind + ":" + copied + strings.TrimPrefix(rest, blueprint.File), err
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

// container starts the container the first time.
func (s *Site) container(ctx context.Context) (machine.Node, error) {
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
		files, err := s.engine.export(ctx, s.image)
		if err != nil {
			return stack.Stack{}, err
		}
		s.files = files
	}
	variables := slices.DeleteFunc(slices.Clone(s.image.Env), func(setting string) bool { return strings.HasPrefix(setting, "HOME=") })
	return stack.Stack{
		Name: s.stackName, Root: s.files.Path(exportedRoot), Variables: variables,
		Packages: s.files.packages, Provenance: s.image.Provenance,
	}, nil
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
