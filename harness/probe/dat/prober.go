package dat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/machine"
)

// Site is a node, and the path there of the dat.conf that libdat2 is to read.
type Site struct {
	Node    machine.Runner
	DatConf string
}

// Prober runs scenarios, one at a time. It starts processes when it needs them.
type Prober struct {
	ctx   context.Context
	sites [2]Site // active, passive
	pair  bool

	mutex     sync.Mutex
	processes [2]*process
	used      bool // whether the processes have played a scenario
	spoilt    bool // whether one of those spoils
}

// NewProber returns a prober that opens adapters on site. With a peer, the
// passive side of every connection is there. Close it after use.
func NewProber(ctx context.Context, site Site, peer ...Site) *Prober {
	prober := &Prober{ctx: ctx, sites: [2]Site{site, site}}
	if len(peer) > 0 {
		prober.sites[1], prober.pair = peer[0], true
	}
	return prober
}

// Close ends the prober's processes. A later scenario starts new ones.
func (p *Prober) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.discard()
}

func (p *Prober) discard() {
	for i, running := range p.processes {
		if running != nil {
			running.stop()
			p.processes[i] = nil
		}
	}
	p.used, p.spoilt = false, false
}

// run plays a scenario. Trouble may stem from an earlier scenario in the same
// process, so it counts only if it happens in a new one, where calls are traced.
func (p *Prober) run(next order, traits Traits) (reply, string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	if p.spoilt || (traits&Alone != 0 && p.used) {
		p.discard()
	}
	var transcript strings.Builder
	conclusive := !p.used && traits&Spoils != 0
	answer, err := p.attempt(next, traits, conclusive, &transcript)
	if err == nil && answer.Trouble != nil && !conclusive {
		transcript.WriteString("\nOnce more, in a new process.\n")
		answer, err = p.attempt(next, traits, true, &transcript)
	}
	return answer, transcript.String(), err
}

func (p *Prober) attempt(next order, traits Traits, trace bool, transcript *strings.Builder) (reply, error) {
	count := 1
	if traits&Apart != 0 || (traits&Connects != 0 && p.pair) {
		count = 2
	}
	if err := p.start(count); err != nil {
		return reply{}, err
	}
	involved := p.processes[:count]
	for _, running := range involved {
		running.trace = trace
	}

	var answer reply
	if count == 1 {
		answer = involved[0].ask(next)
	} else {
		answer = play(next, &involved[0].side, &involved[1].side)
	}
	record(transcript, next, answer, involved)

	p.used, p.spoilt = true, traits&Spoils != 0
	if answer.Trouble != nil || answer.Fault != "" {
		p.discard()
	} else if traits&Apart != 0 {
		p.processes[1].stop()
		p.processes[1] = nil
	}
	if answer.Fault != "" {
		return answer, errors.New(answer.Fault)
	}
	return answer, nil
}

func (p *Prober) start(count int) error {
	var starts errgroup.Group
	for i, site := range p.sites[:count] {
		if p.processes[i] == nil {
			starts.Go(func() (err error) {
				p.processes[i], err = startProcess(p.ctx, site.Node, site.DatConf)
				return err
			})
		}
	}
	return starts.Wait()
}

func record(transcript *strings.Builder, next order, answer reply, involved []*process) {
	job, _ := json.Marshal(next.Job) // A Job always marshals.
	fmt.Fprintf(transcript, "scenario: %s\njob: %s\n", next.Scenario, job)
	for i, running := range involved {
		if output := running.output.take(); output != "" {
			fmt.Fprintf(transcript, "output of the %s side:\n%s\n", [...]string{"active", "passive"}[i], strings.TrimRight(output, "\n"))
		}
	}
	if answer.Trouble != nil {
		fmt.Fprintf(transcript, "trouble: %s\n", answer.Trouble.Detail)
	} else {
		fmt.Fprintf(transcript, "seen: %s\n", answer.Seen)
	}
}
