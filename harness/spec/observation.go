package spec

import (
	"context"
	"fmt"
	"sync"

	"rdmacheck/harness/event"
)

// Observation is slow work, such as running a probe, that is done at most once
// and that any number of checks can judge.
type Observation[T any] struct {
	env  *Env
	name string
	make func(ctx context.Context, log *Log) (T, error)

	start    sync.Once
	done     chan struct{}
	value    T
	err      error
	evidence []string
}

// Observe defines an observation without making it. An error from observe means
// that rdmacheck could not find out: a crash of the stack belongs in the value.
// The name becomes that of the evidence file.
func Observe[T any](env *Env, name string, observe func(ctx context.Context, log *Log) (T, error)) *Observation[T] {
	return &Observation[T]{env: env, name: env.uniqueEvidenceName(name), make: observe, done: make(chan struct{})}
}

// Prefetch queues the observation, so that it overlaps with others. Call it
// when a selected check will need the value.
func (o *Observation[T]) Prefetch() *Observation[T] {
	o.start.Do(func() { o.env.enqueue(o.run) })
	return o
}

// Get waits for the value and cites its evidence. It ends the check with an
// error if there is no value.
func (o *Observation[T]) Get(c *Check) T {
	<-o.Prefetch().done
	for _, name := range o.evidence {
		c.cite(name)
	}
	if o.err != nil {
		c.Errorf("%v", o.err)
	}
	return o.value
}

// Value waits for the value, for a check that uses it without judging it.
func (o *Observation[T]) Value() (T, error) {
	<-o.Prefetch().done
	return o.value, o.err
}

// Await is Get for use inside another observation, whose log is given.
func (o *Observation[T]) Await(log *Log) (T, error) {
	o.env.slots.Release(1)
	<-o.Prefetch().done
	o.env.takeSlot()
	log.cite(o.evidence)
	return o.value, o.err
}

func (o *Observation[T]) run() {
	defer close(o.done)
	if o.err = context.Cause(o.env.ctx); o.err != nil {
		return
	}
	log := &Log{}
	o.value, o.err = o.make(o.env.ctx, log)
	o.evidence = log.cited
	if log.text.Len() > 0 {
		o.env.emit(event.Event{Evidence: &event.Evidence{Name: o.name, Content: log.text.Bytes()}})
		o.evidence = append(o.evidence, o.name)
	}
}

// enqueue gives out slots in the order of the calls, which is that of the checks,
// so that an interrupted run keeps all that it has observed.
func (e *Env) enqueue(work func()) {
	started := make(chan struct{})
	e.mu.Lock()
	previous := e.lastStarted
	e.lastStarted = started
	e.mu.Unlock()
	e.observing.Go(func() {
		if previous != nil {
			<-previous
		}
		e.takeSlot()
		defer e.slots.Release(1)
		close(started)
		work()
	})
}

// takeSlot needs no cancelling: once the run is, every holder soon lets go.
func (e *Env) takeSlot() {
	_ = e.slots.Acquire(context.Background(), 1)
}

func (e *Env) uniqueEvidenceName(name string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.evidenceNames[name]++
	if count := e.evidenceNames[name]; count > 1 {
		return fmt.Sprintf("%s #%d", name, count)
	}
	return name
}
