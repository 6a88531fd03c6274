package dat

import (
	"fmt"
	"time"

	"rdmacheck/harness/probe/dat/libdat"
)

// softwareQueue is an EVD for software events, which carry the tokens 1, 2, 3 and so on.
type softwareQueue struct {
	*adapter
	evd libdat.Handle
}

func (s *session) newQueue(events uint64) softwareQueue {
	q := softwareQueue{s.adapter(), s.adapter().newEVD(libdat.SoftwareStream)}
	for token := range events {
		must("dat_evd_post_se", q.EVDPostSE(q.evd, token+1))
	}
	return q
}

// floodLimit is how many events a queue may take before it counts as growing without end.
const floodLimit = 2048

// Drained is the tokens that were posted to a queue and the ones that came out.
type Drained struct {
	Posted int
	Tokens []uint64      // 0 for an event of another kind
	End    libdat.Return // what stopped the dequeuing
}

func (q softwareQueue) drain(posted int) Drained {
	drained := Drained{Posted: posted}
	for range floodLimit + 1 {
		var event libdat.Event
		if event, drained.End = q.EVDDequeue(q.evd); drained.End != libdat.Success {
			break
		}
		if event.Number != libdat.SoftwareEvent {
			event = libdat.Event{}
		}
		drained.Tokens = append(drained.Tokens, event.Token())
	}
	return drained
}

// DequeueEmpty polls a new EVD.
var DequeueEmpty = define("dequeue-empty", 0, func(s *session) libdat.Return {
	q := s.newQueue(0)
	_, ret := q.EVDDequeue(q.evd)
	return ret
})

// ShortWait is a wait for more events than there were.
type ShortWait struct {
	Return libdat.Return
	More   int32
	Early  bool // it returned before its timeout
	Left   Drained
}

// WaitForTooMany waits for two events on a queue that holds one.
var WaitForTooMany = define("wait-for-too-many", 0, func(s *session) (seen ShortWait) {
	q := s.newQueue(1)
	started := time.Now()
	_, seen.More, seen.Return = q.EVDWait(q.evd, tick, 2)
	seen.Early = early(started, tick)
	seen.Left = q.drain(1)
	return seen
})

// early allows for coarse timers. A slow machine can only make things late.
func early(started time.Time, timeout time.Duration) bool {
	return time.Since(started) < timeout/2
}

// WaitWithBadThresholds waits with thresholds on both sides of the valid ones.
var WaitWithBadThresholds = define("wait-with-bad-thresholds", 0, func(s *session) (calls []Call) {
	q := s.newQueue(0)
	param, ret := q.EVDQuery(q.evd)
	must("dat_evd_query", ret)
	for _, threshold := range []int32{0, -1, param.Length + 1} {
		_, _, ret := q.EVDWait(q.evd, tick, threshold)
		calls = append(calls, Call{fmt.Sprintf("dat_evd_wait with threshold %d on a queue of %d", threshold, param.Length), ret})
	}
	return calls
})

// PostAndDrain posts three events and takes them out.
var PostAndDrain = define("post-and-drain", 0, func(s *session) Drained {
	return s.newQueue(3).drain(3)
})

// Disturbed is a call that put a queue's events at risk, and what was left.
type Disturbed struct {
	Return libdat.Return
	Left   Drained
}

// Flood posts events until one is refused. Its Return is Success if none was.
var Flood = define("flood", 0, func(s *session) Disturbed {
	q := s.newQueue(0)
	for posted := range floodLimit {
		if ret := q.EVDPostSE(q.evd, uint64(posted+1)); ret != libdat.Success {
			return Disturbed{Return: ret, Left: q.drain(posted)}
		}
	}
	return Disturbed{}
})

// Resize enlarges queues that hold three events each. There are several, so
// that they cannot all have room to grow where they are.
var Resize = define("resize", Spoils, func(s *session) (seen [4]Disturbed) {
	var queues [len(seen)]softwareQueue
	for i := range queues {
		queues[i] = s.newQueue(3)
	}
	for i, q := range queues {
		seen[i] = Disturbed{Return: q.EVDResize(q.evd, 8*queueLength), Left: q.drain(3)}
	}
	return seen
})

// SecondWaiter polls and waits on an EVD on which a thread is blocked.
var SecondWaiter = define("second-waiter", 0, func(s *session) []Call {
	q := s.newQueue(0)
	waiter := q.blockOn(q.evd)
	_, dequeue := q.EVDDequeue(q.evd)
	_, _, wait := q.EVDWait(q.evd, tick, 1)
	must("dat_evd_post_se", q.EVDPostSE(q.evd, 1))
	waiter.outcome()
	return []Call{{"dat_evd_dequeue", dequeue}, {"a second dat_evd_wait", wait}}
})

// Unwaitable is how an EVD behaved once it was marked unwaitable.
type Unwaitable struct {
	Waiter  Wakeup // the thread that was blocked on it
	NewWait libdat.Return
	Polled  Drained
}

// SetUnwaitable marks an EVD on which a thread is blocked.
var SetUnwaitable = define("set-unwaitable", 0, func(s *session) (seen Unwaitable) {
	q := s.newQueue(0)
	waiter := q.blockOn(q.evd)
	must("dat_evd_set_unwaitable", q.EVDSetUnwaitable(q.evd))
	seen.Waiter = waiter.outcome()
	_, _, seen.NewWait = q.EVDWait(q.evd, tick, 1)
	must("dat_evd_post_se", q.EVDPostSE(q.evd, 1))
	seen.Polled = q.drain(1)
	return seen
})
