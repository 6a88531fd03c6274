package mpi

import (
	"context"
	"slices"
	"strings"
)

// Symptom is something wrong with a run.
type Symptom struct {
	Shows func(*Run) bool
	// Suspects are tried first, in this order.
	Suspects []string
	// Stall lets each rerun end as soon as it has stalled.
	Stall bool
}

// Blame is the result of a search for culprits.
type Blame struct {
	// Culprits all have to be left out for the symptom to go. It is empty if no exclusion helps.
	Culprits []string
	// Cured is the run without them.
	Cured *Run
}

// Blame reruns a job with components left out, until it knows which cause a symptom.
func (s *Site) Blame(ctx context.Context, log Transcript, sick *Run, symptom Symptom) (Blame, error) {
	search := s.newSearch(log, sick, symptom)
	for candidates := s.Optional(sick); ; candidates = search.met {
		search.met = slices.Clone(candidates)
		blame, err := search.among(ctx, candidates)
		// A job that died early had not loaded all its components. The reruns may have met more.
		if err != nil || len(blame.Culprits) > 0 || len(search.met) == len(candidates) || len(search.met) > maxComponents {
			return blame, err
		}
	}
}

// BlameTransports does the same among the transports of a carrier that was found guilty.
func (s *Site) BlameTransports(ctx context.Context, log Transcript, sick *Run, symptom Symptom, carrier string) (Blame, error) {
	return s.newSearch(log, sick, symptom).among(ctx, s.transports(carrier))
}

type search struct {
	site    *Site
	log     Transcript
	sick    *Run
	symptom Symptom
	// reruns are kept by what they left out, so that none is made twice.
	reruns map[string]*Run
	met    []string
}

func (s *Site) newSearch(log Transcript, sick *Run, symptom Symptom) *search {
	return &search{site: s, log: log, sick: sick, symptom: symptom, reruns: map[string]*Run{}}
}

func (s *search) among(ctx context.Context, candidates []string) (Blame, error) {
	var cured *Run
	culprits, err := smallestCure(s.site.bySuspicion(s.sick, s.symptom, candidates), func(excluded []string) (bool, error) {
		run, err := s.without(ctx, excluded)
		// A job that breaks sooner hides a symptom without curing it.
		if err != nil || s.symptom.Shows(run) || run.Broke() && run.Reached < s.sick.Reached {
			return false, err
		}
		cured = run
		return true, nil
	})
	slices.Sort(culprits)
	return Blame{Culprits: culprits, Cured: cured}, err
}

func (s *search) without(ctx context.Context, excluded []string) (*Run, error) {
	job := s.sick.Job
	job.Exclude, job.untilStall = slices.Sorted(slices.Values(excluded)), s.symptom.Stall
	if run, made := s.reruns[job.String()]; made {
		return run, nil
	}
	run, err := s.site.Run(ctx, s.log, job)
	if err != nil {
		return nil, err
	}
	s.reruns[job.String()] = run
	s.met = appendNew(s.met, s.site.Optional(run)...)
	return run, nil
}

// smallestCure returns candidates that cure together, none of which can be spared.
// It costs one try if the first candidate is guilty, and three if none is.
func smallestCure(candidates []string, cures func([]string) (bool, error)) ([]string, error) {
	const likeliest = 2
	// The shortest start of the list that cures ends in a culprit.
	count := 0
	for cured := false; !cured; {
		if count == len(candidates) {
			return nil, nil
		}
		var err error
		if count == likeliest {
			if cured, err = cures(candidates); !cured || err != nil {
				return nil, err
			}
		}
		count++
		if cured, err = cures(candidates[:count]); err != nil {
			return nil, err
		}
	}
	needed := slices.Clone(candidates[:count])
	for i := count - 2; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(needed), i, i+1)
		if cured, err := cures(fewer); err != nil {
			return nil, err
		} else if cured {
			needed = fewer
		}
	}
	return needed, nil
}

// generalPurpose are Open MPI's own collective and one-sided algorithms, which a job cannot do without.
var generalPurpose = []string{
	"adapt", "basic", "cuda", "accelerator", "ftagree", "han", "inter", "libnbc", "monitoring",
	"pt2pt", "rdma", "self", "sm", "sync", "tuned",
}

// Optional lists the components of a run that may touch an adapter and can be left out.
func (s *Site) Optional(run *Run) []string {
	var names []string
	for _, component := range run.Loaded {
		framework, name := splitName(component)
		switch {
		case framework == "netmod": // An MPICH cannot run without it.
			names = append(names, s.transports(component)...)
		case (framework == "coll" || framework == "osc") && slices.Contains(generalPurpose, name):
		case s.Table.Find(component).Kind != Software:
			names = append(names, component)
		}
	}
	for _, component := range run.Names() {
		if s.Table.Find(component).Kind == "" {
			names = appendNew(names, component)
		}
	}
	return names
}

func (s *Site) transports(carrier string) []string {
	var names []string
	for _, transport := range s.Table.Transports(s.Table.Find(carrier)) {
		names = append(names, transport.Name)
	}
	return names
}

// bySuspicion sorts candidates, so that the guilty one usually costs a single rerun.
func (s *Site) bySuspicion(run *Run, symptom Symptom, candidates []string) []string {
	suspicion := func(candidate string) int {
		_, name := splitName(candidate)
		// Messages call ud_verbs "UD".
		service, _, _ := strings.Cut(name, "_")
		clues := []bool{
			slices.Contains(symptom.Suspects, candidate),
			run.Mentions(name) || run.Mentions(" "+service+" "),
			slices.Contains(run.Names(), candidate),
			s.Table.Find(candidate).Kind == "",
			slices.ContainsFunc(Ports(s.Hardware), s.Table.Find(candidate).MadeFor),
			len(s.Table.Find(candidate).Families) == 0,
		}
		score := 0
		for _, clue := range clues {
			if score *= 2; clue {
				score++
			}
		}
		return score
	}
	// Components load in the order of a folder's entries, so ties go by name.
	sorted := slices.Sorted(slices.Values(candidates))
	slices.SortStableFunc(sorted, func(a, b string) int { return suspicion(b) - suspicion(a) })
	return sorted
}
