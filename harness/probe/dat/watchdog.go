package dat

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// Deadlines are counted in ticks, not read from a clock. A machine that stalls
// for a minute has then used up one tick, so load cannot pass for a hang.
const (
	tick = 100 * time.Millisecond
	// patience is how many ticks an event may take, or a call may sleep.
	patience = 100
	// busyPatience is how many ticks a call may take while it works or spins.
	busyPatience = 1200
)

// watchdog notices a call into the library that does not return.
type watchdog struct {
	current atomic.Pointer[string]
}

// enter records that a call has begun.
func (w *watchdog) enter(function string) (returned func()) {
	w.current.Store(&function)
	return func() { w.current.CompareAndSwap(&function, nil) }
}

// watch calls hung once a call on the given thread has outlasted all patience.
func (w *watchdog) watch(thread int, hung func(Trouble)) {
	var watched *string
	var ticks, ticksAsleep int
	for range time.Tick(tick) {
		if current := w.current.Load(); current == nil || current != watched {
			watched, ticks, ticksAsleep = current, 0, 0
			continue
		}
		ticks++
		if asleep(thread) {
			ticksAsleep++
		}
		if ticks > busyPatience || ticksAsleep > patience {
			hung(Trouble{Kind: Hung, Detail: "hung in " + *watched})
		}
	}
}

// readingProc keeps the descriptor that asleep opens out of counts of descriptors.
var readingProc sync.Mutex

// asleep reports whether a thread of this process waits to be woken, as opposed
// to running, waiting for a processor or waiting for a disk.
func asleep(thread int) bool {
	readingProc.Lock()
	defer readingProc.Unlock()
	stat, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/stat", thread))
	_, afterName, _ := bytes.CutLast(stat, []byte(")"))
	return err == nil && bytes.HasPrefix(afterName, []byte(" S"))
}
