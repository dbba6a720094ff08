// Package threads shares loops among the cores of one rank.
package threads

import (
	"sync/atomic"
	"time"
)

// spin is how long a thread polls before it sleeps. A training step lasts about as long as
// waking a thread does, so sleeping between steps would lose all that threads gain.
const spin = 200 * time.Microsecond

// Pool is a fixed set of threads, of which the caller of Run is the first.
type Pool struct {
	current atomic.Pointer[loop]
	wake    []chan struct{}
}

type loop struct {
	tasks          int64
	work           func(thread, task int)
	next, finished atomic.Int64
	done           chan struct{}
}

// NewPool starts a pool, which lasts as long as the process.
func NewPool(threads int) *Pool {
	p := new(Pool)
	for thread := 1; thread < threads; thread++ {
		wake := make(chan struct{}, 1)
		p.wake = append(p.wake, wake)
		go p.serve(thread, wake)
	}
	return p
}

// Size is the number of threads.
func (p *Pool) Size() int { return len(p.wake) + 1 }

// Run calls work for every task, in no fixed order, and returns when all have finished.
// work must not call Run on the same pool.
func (p *Pool) Run(tasks int, work func(thread, task int)) {
	if tasks <= 1 || len(p.wake) == 0 {
		for task := range tasks {
			work(0, task)
		}
		return
	}
	l := &loop{tasks: int64(tasks), work: work, done: make(chan struct{})}
	p.current.Store(l)
	for _, wake := range p.wake[:min(len(p.wake), tasks-1)] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	l.join(0)
	if !poll(func() bool { return l.finished.Load() == l.tasks }) {
		<-l.done
	}
	p.current.Store(nil) // lets go of whatever work refers to
}

// Ranges calls work on consecutive ranges of at most size items, which together cover n.
func (p *Pool) Ranges(n, size int, work func(thread, from, to int)) {
	p.Run((n+size-1)/size, func(thread, task int) { work(thread, task*size, min(n, (task+1)*size)) })
}

func (p *Pool) serve(thread int, wake chan struct{}) {
	var l *loop
	hasWork := func() bool {
		l = p.current.Load()
		return l != nil && l.next.Load() < l.tasks
	}
	for range wake {
		for poll(hasWork) {
			l.join(thread)
		}
	}
}

func (l *loop) join(thread int) {
	for task := l.next.Add(1) - 1; task < l.tasks; task = l.next.Add(1) - 1 {
		l.work(thread, int(task))
		if l.finished.Add(1) == l.tasks {
			close(l.done)
		}
	}
}

func poll(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > spin {
			return false
		}
	}
	return true
}
