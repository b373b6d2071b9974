package memory

import (
	"errors"
	"sync/atomic"
	"time"
)

const (
	// RetryInterval is how often whoever has been told ErrRetained asks again.
	RetryInterval = 25 * time.Millisecond
	// maxWait bounds a wait for a snapshot, because the caller may hold locks.
	maxWait = 30 * time.Second
	// copySize is about the most that is copied at once: a page of a filter.
	copySize = 64 << 10
)

// A snapshot or a long computation reads clones, which keep alive whatever writers replace or
// delete meanwhile. That cannot be counted, since nobody knows how much of a value is still shared.
type clones struct {
	retained  atomic.Int64 // the most that they can keep alive
	snapshots atomic.Int64
	stalled   atomic.Int64 // for how long writers have waited, in all
	stalledTo atomic.Int64 // the time up to which that has been added
}

// Retain notes that clones of n bytes of data are being read or, if n is negative, no longer are.
func (b *Budget) Retain(n int64) { b.clones.retained.Add(n) }

// RetainSnapshot is Retain for a reader that needs no lock and no memory to finish, so that
// anybody may wait for it. Call release once.
func (b *Budget) RetainSnapshot(n int64) (release func()) {
	b.Retain(n)
	b.clones.snapshots.Add(1)
	return func() {
		b.clones.snapshots.Add(-1)
		b.Retain(-n)
	}
}

// Stall notes that a writer waits for a RetryInterval from now, because of ErrRetained.
func (b *Budget) Stall() {
	until := int64(time.Since(start) + RetryInterval)
	b.clones.stalled.Add(min(until-b.clones.stalledTo.Swap(until), int64(RetryInterval)))
}

// Stalled returns for how long, since the start, at least one writer has waited for clones.
func (b *Budget) Stalled() time.Duration { return time.Duration(b.clones.stalled.Load()) }

// awaitRelease sleeps and reports true if err may pass for somebody who has waited since began.
func (b *Budget) awaitRelease(err error, began time.Time) bool {
	return errors.Is(err, ErrRetained) && b.AwaitSnapshot(began)
}

// AwaitSnapshot sleeps briefly and reports true if a snapshot is being read, and is still worth waiting for.
func (b *Budget) AwaitSnapshot(began time.Time) bool {
	if b.clones.snapshots.Load() == 0 || time.Since(began) > maxWait {
		return false
	}
	b.Stall()
	time.Sleep(RetryInterval)
	return true
}

// AwaitSnapshots holds up a writer that has its locks already, while snapshots fill the heap.
func (b *Budget) AwaitSnapshots() {
	if b.clones.snapshots.Load() > 0 && b.Ask(Change, 0) != nil {
		b.beforeCopy()
	}
}

// beforeCopy precedes an allocation that was counted long ago, so cannot be refused.
func (b *Budget) beforeCopy() { _ = b.askHeap(Transaction, copySize) }
