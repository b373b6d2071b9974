package sched

import (
	"context"
	"sync"
	"sync/atomic"
)

// A Latch is a WaitGroup whose end is a context, so that waiting for it needs no goroutine.
type Latch struct {
	count  atomic.Int32
	mu     sync.Mutex
	zero   context.Context
	cancel context.CancelFunc
}

// Add counts one more.
func (l *Latch) Add() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count.Add(1) == 1 {
		l.zero, l.cancel = context.WithCancel(context.Background())
	}
}

// Done counts one less.
func (l *Latch) Done() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count.Add(-1) == 0 {
		l.cancel()
	}
}

// Pending returns nil if the count is zero, and otherwise a context that ends once it is.
func (l *Latch) Pending() context.Context {
	if l.count.Load() == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.zero
}
