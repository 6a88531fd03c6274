package dat

import (
	"encoding/json"
	"fmt"
	"runtime/debug"

	"rdmacheck/harness/probe/dat/libdat"
)

// session is one playing of a scenario.
//
// Scenarios free only what they mean to test. Tearing down is where providers
// race with their own threads, and such a crash would be blamed on whichever
// requirement happened to be under test.
type session struct {
	Job
	lib           libdat.Library // the active side's
	active, other *side
}

// side is a process with libdat2 in it, and the adapter that its scenarios share.
type side struct {
	lib    libdat.Library
	shared *adapter
}

// play runs a scenario. One side may serve as both.
func play(next order, active, passive *side) reply {
	return guarded(func() reply {
		active.lib.Setenv(ScenarioVariable, next.Scenario)
		if passive != active {
			passive.lib.Setenv(ScenarioVariable, next.Scenario)
		}
		seen, err := json.Marshal(programs[next.Scenario](&session{Job: next.Job, lib: active.lib, active: active, other: passive}))
		check(err)
		return reply{Seen: seen}
	})
}

// A scenario that cannot go on panics with the reply that says why.

func guarded(work func() reply) (answer reply) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case reply:
			answer = stop
		case libdat.LoadError:
			answer.Trouble = &Trouble{Kind: Blocked, Detail: stop.Error()}
		default:
			answer.Fault = fmt.Sprintf("panic: %v\n%s", stop, debug.Stack())
		}
	}()
	return work()
}

// blocked ends the scenario because the library failed at a step on the way.
func blocked(format string, args ...any) {
	panic(reply{Trouble: &Trouble{Kind: Blocked, Detail: fmt.Sprintf(format, args...)}})
}

// must ends the scenario unless a valid call succeeded.
func must(function string, ret libdat.Return) {
	if ret != libdat.Success {
		blocked("%s returned %v", function, ret)
	}
}

// check ends the scenario on an error that is not the library's.
func check(err error) {
	if err != nil {
		panic(reply{Fault: err.Error()})
	}
}

// adapter is the active side's open adapter.
func (s *session) adapter() *adapter { return s.active.adapter(s.Entry) }

// peer is the passive side's open adapter.
func (s *session) peer() *adapter { return s.other.adapter(s.Entry) }

func (d *side) adapter(entry Entry) *adapter {
	if d.shared == nil || d.shared.key != entry.Key {
		d.shared = openAdapter(d.lib, entry.Key)
	}
	return d.shared
}
