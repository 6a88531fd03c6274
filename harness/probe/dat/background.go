package dat

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/probe/dat/libdat"
)

// Wakeup is what became of a call that was expected to return.
type Wakeup struct {
	Returned bool
	Return   libdat.Return
}

// backgroundCall is a call on a thread of its own, in this process.
type backgroundCall struct {
	thread int
	done   chan struct{}
	ret    libdat.Return
}

func inBackground(call func() libdat.Return) *backgroundCall {
	b := &backgroundCall{done: make(chan struct{})}
	started := make(chan int, 1)
	go func() {
		runtime.LockOSThread()
		started <- unix.Gettid()
		b.ret = call()
		close(b.done)
	}()
	b.thread = <-started
	return b
}

// settle waits until the call returns, or has been asleep for so many glances in a row.
func (b *backgroundCall) settle(glances int) Wakeup {
	const glance = tick / 10
	for inARow, total := 0, 0; inARow < glances && total < 10*busyPatience; total++ {
		select {
		case <-b.done:
			return Wakeup{Returned: true, Return: b.ret}
		case <-time.After(glance):
		}
		if inARow++; !asleep(b.thread) {
			inARow = 0
		}
	}
	return Wakeup{}
}

// outcome gives a call that should have been woken a second or more to return.
func (b *backgroundCall) outcome() Wakeup { return b.settle(100) }

// blockOn returns once another thread is blocked in dat_evd_wait.
func (a *adapter) blockOn(evd libdat.Handle) *backgroundCall {
	waiter := inBackground(func() libdat.Return {
		_, _, ret := a.EVDWait(evd, libdat.Forever, 1)
		return ret
	})
	if early := waiter.settle(5); early.Returned {
		blocked("dat_evd_wait on an empty queue, with no timeout, returned %v", early.Return)
	}
	return waiter
}
