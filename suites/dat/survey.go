package dat

import (
	"context"
	"fmt"
	"slices"

	"rdmacheck/harness/datconf"
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/spec"
	"rdmacheck/suites/registries"
)

// survey is the entries of the run's dat.conf files, placed on the machine.
type survey struct {
	env       *spec.Env
	site      datconf.Site
	peerSite  *datconf.Site // nil without a peer
	entries   []*entry
	providers []*provider
	faults    *spec.Observation[map[*provider]findings]
	tabulated map[[2]string]bool // the rows and values that are in the version table
}

// openings is what became of the entries of one file.
type openings map[*entry]probe.Outcome[probe.Opening]

func newSurvey(env *spec.Env, files registries.Set) (*survey, error) {
	s := &survey{env: env, site: files.Site, tabulated: map[[2]string]bool{}}
	if env.Peer != nil {
		hardware, err := env.Peer.Topology(env.Context())
		if err != nil {
			return nil, fmt.Errorf("reading the hardware of %s: %w", env.Peer.Name(), err)
		}
		s.peerSite = &datconf.Site{Libraries: s.site.Libraries, Hardware: &hardware}
	}
	for _, file := range files.Files {
		s.addFile(file)
	}
	s.groupByProvider()
	s.faults = spec.Observe(env, "dat faults on a spare", s.runFaults)
	return s, nil
}

func (s *survey) addFile(file registries.File) {
	servesDAT2 := map[string]bool{}
	for _, line := range file.Entries {
		servesDAT2[line.Name] = servesDAT2[line.Name] || line.API == datconf.DAT20
	}

	var toOpen []*entry
	observation := spec.Observe(s.env, "dat open "+file.Name, func(ctx context.Context, log *spec.Log) (openings, error) {
		return s.openEach(ctx, log, file.Content, toOpen)
	})
	for _, line := range file.Entries {
		e := &entry{
			Entry: line, Placement: s.site.Place(line), survey: s, openings: observation, generated: file.Generated,
			subject: file.Subject(line),
		}
		if e.unopened = e.whyNotToOpen(servesDAT2[line.Name]); e.unopened == "" {
			toOpen = append(toOpen, e)
		}
		s.entries = append(s.entries, e)
	}
	if len(toOpen) > 0 {
		observation.Prefetch()
	}
}

// openEach opens entries through their own file, as a user's program would.
func (s *survey) openEach(ctx context.Context, log *spec.Log, datConf []byte, entries []*entry) (openings, error) {
	prober, err := newProber(ctx, datConf, s.env.Node, nil)
	if err != nil {
		return nil, err
	}
	defer prober.Close()
	found := openings{}
	for _, e := range entries {
		if found[e], err = observe(log, prober, probe.Open, probe.Job{Entry: probeEntry(e.Entry)}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// groupByProvider leaves out the entries that cannot open, whose one result is dat.open's.
func (s *survey) groupByProvider() {
	known := map[datconf.Entry]*provider{}
	for _, e := range s.entries {
		if e.unopened != "" || e.Mistake != nil || !e.Placement.Library.Loads() || e.API.Major != 2 {
			continue
		}
		key := e.Entry
		key.Name, key.Line, key.ProviderVersion = "", 0, ""
		if known[key] == nil {
			known[key] = &provider{Entry: e.Entry, Placement: e.Placement, survey: s}
			s.providers = append(s.providers, known[key])
		}
		known[key].entries = append(known[key].entries, e)
	}
}

func (s *survey) whyNoProvider() string {
	switch {
	case len(s.env.Topology.Adapters) == 0:
		return noAdapter
	case len(s.entries) == 0:
		return "libdat2 finds no entry to open; `rdmacheck datconf lint` says why"
	case slices.ContainsFunc(s.entries, func(e *entry) bool { return e.unopened == "" }):
		return "no entry can open; see dat.open"
	default:
		return "no dat.conf entry is for this machine's hardware"
	}
}

const noAdapter = "this machine has no RDMA adapter"
