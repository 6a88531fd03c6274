package dat

import (
	"context"
	"maps"
	"slices"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/spec"
)

// runFaults runs every provider's faults lane on one spare machine, which is
// started only if some experiment can be run.
func (s *survey) runFaults(ctx context.Context, log *spec.Log) (map[*provider]findings, error) {
	all := map[*provider]findings{}
	needed := false
	for _, p := range s.providers {
		known, err := p.lanes[basics].Await(log)
		if err != nil {
			return nil, err
		}
		all[p] = maps.Clone(known)
		needed = needed || slices.ContainsFunc(p.planned[faults], func(e *experiment) bool { return p.obstacleTo(e, known) == "" })
	}

	// Fault by fault, so that no provider meets what a later fault leaves behind.
	runOn := func(node machine.Node) error {
		for _, e := range s.providers[0].planned[faults] {
			for _, p := range s.providers {
				b := &bench{ctx: ctx, log: log, provider: p, node: node, found: all[p]}
				if err := b.run(e); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if !needed {
		return all, runOn(nil)
	}
	return all, s.env.Spare(ctx, func(spare *machine.Machine) error { return runOn(spare.Nodes[0]) })
}
