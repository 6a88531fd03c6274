package dat

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/spec"
)

// provider is a library with one set of parameters. Entries that differ only
// in name share one, so that it is probed once.
type provider struct {
	datconf.Entry // the first such entry
	datconf.Placement
	*survey
	entries []*entry
	planned map[lane][]*experiment
	lanes   map[lane]*spec.Observation[findings]
}

// finding is what became of an experiment.
type finding struct {
	seen    any
	trouble *probe.Trouble
	skipped string // why it was not run
	err     error
}

func (f finding) completed() bool { return f.skipped == "" && f.err == nil && f.trouble == nil }

type findings map[*experiment]finding

// plan queues the experiments of the selected rules, after those that they depend on.
func (p *provider) plan(rules []rule) {
	planned := map[lane][]*experiment{}
	add := func(e *experiment) {
		if !slices.Contains(planned[e.lane], e) {
			planned[e.lane] = append(planned[e.lane], e)
		}
	}
	add(queried.experiment)
	for _, r := range rules {
		if r.experiment.needs&objects != 0 {
			add(created.experiment)
		}
		if r.experiment.needs&connection != 0 || r.ID == minimumPrivateData.ID {
			add(created.experiment)
			add(connected.experiment)
		}
		if r.ID == minimumPrivateData.ID {
			add(carriedInFull.experiment)
		}
		add(r.experiment)
	}

	p.planned = planned
	p.lanes = map[lane]*spec.Observation[findings]{}
	for _, in := range slices.Sorted(maps.Keys(planned)) {
		p.lanes[in] = spec.Observe(p.env, fmt.Sprintf("dat %s %s", p.Name, in), func(ctx context.Context, log *spec.Log) (findings, error) {
			return p.runLane(ctx, log, in)
		})
	}
}

func (p *provider) runLane(ctx context.Context, log *spec.Log, in lane) (findings, error) {
	found := findings{}
	switch in {
	case faults:
		all, err := p.faults.Await(log)
		return all[p], err
	case basics:
		if opens, err := p.opens(log); err != nil || !opens {
			return skipAll(p.planned[in], doesNotOpen), err
		}
	default:
		known, err := p.lanes[basics].Await(log)
		if err != nil {
			return nil, err
		}
		maps.Copy(found, known)
	}
	b := &bench{ctx: ctx, log: log, provider: p, node: p.env.Node, peer: p.env.Peer, found: found}
	return found, b.run(p.planned[in]...)
}

const (
	doesNotOpen = "the entry does not open; see dat.open"
	noDataPath  = "a simulated adapter moves no data"
)

func (p *provider) opens(log *spec.Log) (bool, error) {
	var failures []error
	for _, e := range p.entries {
		openings, err := e.openings.Await(log)
		if err == nil && opened(openings[e]) {
			return true, nil
		}
		failures = append(failures, err)
	}
	return false, errors.Join(failures...)
}

// obstacleTo says why an experiment cannot be run, or returns "".
func (p *provider) obstacleTo(e *experiment, found findings) string {
	offers := p.env.Offers
	switch {
	case found[queried.experiment].skipped != "":
		return found[queried.experiment].skipped
	case e.needs&dataPath != 0 && !offers.DataPath:
		return noDataPath
	case e.needs&isolation != 0 && !offers.Isolated:
		return "it would disturb a real machine or its network; use --on soft-roce"
	case e.needs&consent != 0 && !offers.Isolated && !p.env.Options.Intrusive:
		return "it can make a provider misbehave; use --on soft-roce, or allow it here with --intrusive"
	case e.needs&netdev != 0 && !p.job().Address.IsValid():
		return "rdmacheck cannot tell which interface the entry uses"
	case e.needs&objects != 0 && !found[created.experiment].completed():
		return "the provider cannot create its objects; see dat.create"
	case e != connected.experiment && e.needs&connection == 0:
		return ""
	case p.Obstacle == datconf.PortDown:
		return p.Reason
	case p.peerObstacle() != "":
		return p.peerObstacle()
	case e.needs&connection != 0 && !established(found[connected.experiment]):
		return "the provider does not connect; see dat.connect"
	}
	return ""
}

func (p *provider) peerObstacle() string {
	if p.peerSite == nil {
		return ""
	}
	if there := p.peerSite.Place(p.Entry); there.Presence == datconf.Absent || there.Obstacle == datconf.PortDown {
		return fmt.Sprintf("on the peer, %s, %s", p.env.Peer.Name(), there.Reason)
	}
	return ""
}

// explain fails a check whose experiment ran into trouble.
func (p *provider) explain(c *spec.Check, e *experiment, trouble *probe.Trouble) {
	c.Observe("trouble", string(trouble.Kind))
	switch {
	case e == connected.experiment:
		p.failToConnect(c, trouble.Detail)
	case e == created.experiment:
		c.Failf("%s. The locked-memory limit is %v.", trouble.Detail, p.env.Topology.Memlock.Soft)
	case trouble.Kind == probe.Blocked:
		c.Failf("failed on the way to the check: %s", trouble.Detail)
	default:
		c.Failf("%s", trouble.Detail)
	}
}

func (p *provider) job() probe.Job {
	job := probe.Job{Entry: probeEntry(p.Entry), Devices: devicePaths(p.env.Topology, p.Placement), Netdev: p.Netdev.Name}
	for _, address := range p.Netdev.Addresses {
		if address.Addr().Is4() && !job.Address.IsValid() {
			job.Address = address
		}
	}
	return job
}

// registry is the dat.conf under which the provider is probed. It holds nothing
// else, so that no other line of the user's file can answer in its place.
func (p *provider) registry() []byte {
	newer := p.Entry
	newer.Name += probe.NewerSuffix
	newer.API.Minor++
	return fmt.Appendf(nil, "%v\n%v\n", p.Entry, newer)
}

func skipAll(experiments []*experiment, reason string) findings {
	found := findings{}
	for _, e := range experiments {
		found[e] = finding{skipped: reason}
	}
	return found
}
