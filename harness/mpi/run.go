package mpi

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/mpi"
)

// Outcome is how a job ended.
type Outcome string

// The outcomes. The last four mean that the job broke.
const (
	Finished Outcome = "finished"
	// Stopped means that rdmacheck ended it, since it needed a data path that the machine lacks.
	Stopped Outcome = "stopped"
	// NoSecondHost means that it could not be placed on two hosts.
	NoSecondHost Outcome = "no second host"
	Aborted      Outcome = "aborted"
	Crashed      Outcome = "crashed"
	Hung         Outcome = "hung"
	// Wrong means that it ran in a world of another size, or a message was damaged.
	Wrong Outcome = "wrong"
)

// StallLimit is how long a component may sleep during start-up.
const StallLimit = 2 * time.Second

// Line is output that the logging does not account for.
type Line struct {
	Text string
	// Suspect is the component that was at work when it was printed, if that is known.
	Suspect string
	// FromLauncher means that it cannot be logging, which only ranks do.
	FromLauncher bool
}

// Run is what a job did.
type Run struct {
	Job
	Outcome Outcome
	// Problem completes "the job ..." for a job that broke. It is the same for equal runs.
	Problem string
	// Reached is the stage that every rank got to.
	Reached probe.Stage
	Selection
	Output []Line
	// Stall is the longest sleep during start-up in which nothing was logged.
	Stall        time.Duration
	StallSuspect string
	Handlers     []probe.Handler
	Memlock      uint64
	Verbs        []machine.VerbsCall
}

// keepVerbs records what the job asked of simulated adapters. A job that is
// stopped runs on for a moment, so whether it got to calling its peer is chance.
func (r *Run) keepVerbs(calls []machine.VerbsCall) {
	r.Verbs = slices.DeleteFunc(slices.Clone(calls), func(call machine.VerbsCall) bool {
		return r.Outcome == Stopped && strings.HasPrefix(call.Command, "RESOLVE_")
	})
}

// Broke reports whether the job went wrong by itself.
func (r *Run) Broke() bool {
	return slices.Contains([]Outcome{Aborted, Crashed, Hung, Wrong}, r.Outcome)
}

// Stalled reports whether start-up slept for too long.
func (r *Run) Stalled() bool { return r.Stall >= StallLimit }

// Mentions reports whether the output holds a word, in any case.
func (r *Run) Mentions(word string) bool {
	return slices.ContainsFunc(r.Output, func(line Line) bool {
		return strings.Contains(strings.ToLower(line.Text), strings.ToLower(word))
	})
}

// Quote is the start of the output as one line, without what differs between equal runs.
func (r *Run) Quote() string {
	const longest = 200
	var words []string
	for _, line := range r.Output {
		if strings.Trim(line.Text, "-= ") != "" {
			words = append(words, strings.Fields(variableText().ReplaceAllString(line.Text, ""))...)
		} else if len(words) > 0 {
			break
		}
		if len(words) > longest {
			break
		}
	}
	text := []rune(strings.Join(words, " "))
	if len(text) > longest {
		return string(text[:longest]) + "..."
	}
	return string(text)
}

// variableText matches the times, hosts, process ids and addresses that libraries put in messages.
var variableText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[\d+\.\d+\]|\[[^\]\s]+:\d+[\w: ]*\]|\[\[\d+,\d+\],\d+\]:?|0x[0-9a-f]{8,}|^\S+\.\d{2,}`)
})
