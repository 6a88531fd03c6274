package dat

import (
	"os"
	"runtime"

	"rdmacheck/harness/probe/dat/libdat"
)

// CloseGracefully closes an adapter whose one protection zone has been freed.
var CloseGracefully = define("close-gracefully", 0, func(s *session) libdat.Return {
	a := openAdapter(s.lib, s.Entry.Key)
	must("dat_pz_free", a.PZFree(a.newZone()))
	return a.IAClose(a.ia, libdat.Graceful)
})

// Refusal is what a call returned that had to wait for something, and what a
// second call returned afterwards. The second is made only if the first failed.
type Refusal struct {
	First, Afterwards libdat.Return
}

func refusal(first libdat.Return, afterwards func() libdat.Return) Refusal {
	if first == libdat.Success {
		return Refusal{}
	}
	return Refusal{First: first, Afterwards: afterwards()}
}

// CloseWhileBusy gracefully closes an adapter that has a protection zone, and then queries it.
var CloseWhileBusy = define("close-while-busy", 0, func(s *session) Refusal {
	a := openAdapter(s.lib, s.Entry.Key)
	a.newZone()
	return refusal(a.IAClose(a.ia, libdat.Graceful), func() libdat.Return {
		_, ret := a.IAQuery(a.ia)
		return ret
	})
})

func (s *session) closeWithObjects() libdat.Return {
	a := openAdapter(s.lib, s.Entry.Key)
	a.newEndpoint()
	a.register(pattern(smallMessage))
	a.listen()
	return a.IAClose(a.ia, libdat.Abrupt)
}

// CloseAbruptly closes an adapter that has one object of each kind.
var CloseAbruptly = define("close-abruptly", 0, (*session).closeWithObjects)

// CloseWithBadFlags closes an adapter with flags that DAT does not define.
var CloseWithBadFlags = define("close-with-bad-flags", 0, func(s *session) libdat.Return {
	return s.lib.IAClose(openAdapter(s.lib, s.Entry.Key).ia, 0x7f)
})

// InterruptedWait is what became of a call, and of the waiter that it should release.
type InterruptedWait struct {
	Call, Waiter Wakeup
}

// CloseWithWaiter abruptly closes an adapter while a thread waits on one of its EVDs.
var CloseWithWaiter = define("close-with-waiter", Spoils, func(s *session) InterruptedWait {
	a := openAdapter(s.lib, s.Entry.Key)
	waiter := a.blockOn(a.newEVD(libdat.SoftwareStream))
	closing := inBackground(func() libdat.Return { return a.IAClose(a.ia, libdat.Abrupt) }).outcome()
	if !closing.Returned {
		return InterruptedWait{Waiter: waiter.settle(1)}
	}
	return InterruptedWait{Call: closing, Waiter: waiter.outcome()}
})

// Usage is what a process holds.
type Usage struct {
	Descriptors, Threads int
}

// CloseRepeatedly opens an adapter, fills it and closes it abruptly, several
// times over. It returns the usage after each time.
var CloseRepeatedly = define("close-repeatedly", Alone, func(s *session) (seen [4]Usage) {
	for cycle := range seen {
		must("dat_ia_close", s.closeWithObjects())
		goThreads, _ := runtime.ThreadCreateProfile(nil)
		seen[cycle] = Usage{Descriptors: countEntries("/proc/self/fd"), Threads: countEntries("/proc/self/task") - goThreads}
	}
	return seen
})

func countEntries(dir string) int {
	readingProc.Lock()
	defer readingProc.Unlock()
	entries, err := os.ReadDir(dir)
	check(err)
	return len(entries)
}
