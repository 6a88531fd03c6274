package dat

import (
	"context"
	"errors"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/spec"
)

// bench is where the experiments of one lane are run.
type bench struct {
	ctx        context.Context
	log        *spec.Log
	provider   *provider
	node, peer machine.Node // peer may be nil
	found      findings

	job       probe.Job
	overloads map[overloadKey]probe.Outcome[probe.Delivery]
	prober    *probe.Prober // made on first use
	err       error         // of the experiment in progress
}

// run adds each experiment's finding to b.found, and leaves no process behind.
func (b *bench) run(experiments ...*experiment) error {
	defer b.retire()
	b.job, b.overloads = b.provider.job(), map[overloadKey]probe.Outcome[probe.Delivery]{}
	for _, e := range experiments {
		found := finding{skipped: b.provider.obstacleTo(e, b.found)}
		if found.skipped == "" {
			b.err = nil
			found.seen, found.trouble = e.run(b)
			found.err = b.err
		}
		b.found[e] = found
	}
	return context.Cause(b.ctx)
}

// play runs a scenario. An error of rdmacheck's own is kept for the finding,
// and looks like trouble to the experiment, which then stops.
func play[T any](b *bench, scenario probe.Scenario[T], job probe.Job) (T, *probe.Trouble) {
	var outcome probe.Outcome[T]
	var err error
	if b.prober == nil {
		b.prober, err = newProber(b.ctx, b.provider.registry(), b.node, b.peer)
	}
	if err == nil {
		outcome, err = observe(b.log, b.prober, scenario, job)
	}
	if err != nil {
		b.err = errors.Join(b.err, err)
		return outcome.Seen, &probe.Trouble{}
	}
	return outcome.Seen, outcome.Trouble
}

// retire ends the probe process. The next scenario gets a new one.
func (b *bench) retire() {
	if b.prober != nil {
		b.prober.Close()
	}
}

// limit is the provider's max_private_data_size, within reason.
func (b *bench) limit() int {
	description, _ := b.found[queried.experiment].seen.(probe.Description)
	return min(max(0, int(description.Provider.MaxPrivateData)), largestPrivateData)
}

// sized is the bench's job with a size of private data.
func (b *bench) sized(size int) probe.Job {
	job := b.job
	job.Size = size
	return job
}

// observe runs a scenario and keeps its transcript.
func observe[T any](log *spec.Log, prober *probe.Prober, scenario probe.Scenario[T], job probe.Job) (probe.Outcome[T], error) {
	outcome, err := scenario.Run(prober, job)
	log.Printf("%s", outcome.Transcript)
	return outcome, err
}

// newProber puts a dat.conf on a node, and on its peer unless that is nil.
func newProber(ctx context.Context, datConf []byte, node, peer machine.Node) (*probe.Prober, error) {
	var sites []probe.Site
	for _, each := range []machine.Node{node, peer} {
		if each == nil {
			continue
		}
		path, err := each.WriteScratch(ctx, "dat.conf", datConf, 0o644)
		if err != nil {
			return nil, err
		}
		sites = append(sites, probe.Site{Node: each, DatConf: path})
	}
	return probe.NewProber(ctx, sites[0], sites[1:]...), nil
}
