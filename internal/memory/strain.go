package memory

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// strainPercent of the machine leaves room for the writes that are under way.
	strainPercent = 85
	// copySize is the most that one change usually copies: a segment of a table.
	copySize = 32 << 10
	// sampleInterval keeps the cost of asking the runtime out of sight.
	sampleInterval = 100 * time.Microsecond
	reliefInterval = tuneInterval / 4
)

// A snapshot or a long computation reads clones, which keep alive whatever writers
// replace or delete meanwhile. The budget cannot count that, since nobody knows how much
// of a value is still shared. So while there may be too much, it watches the real heap.
type strain struct {
	retained  atomic.Int64 // the most that the clones can keep alive
	sampledAt atomic.Int64 // in nanoseconds since the start
	occupied  atomic.Int64 // of the heap, then
}

var start = time.Now()

// Retain notes that clones of n bytes of data are being read or, if n is negative, no
// longer are. The reader must finish without the help of any write.
func (b *Budget) Retain(n int64) { b.strain.retained.Add(n) }

// Strained reports whether writes must wait, because clones have filled the memory or so many
// changes at once could. Refusing or evicting would not help: a delete makes copies too.
func (b *Budget) Strained(changes int) bool {
	s := &b.strain
	retained := s.retained.Load()
	if retained == 0 || b.Used()+retained <= b.dataLimit || !b.guard.on.Load() {
		return false
	}
	now, last := int64(time.Since(start)), s.sampledAt.Load()
	if now-last >= int64(sampleInterval) && s.sampledAt.CompareAndSwap(last, now) {
		s.occupied.Store(readHeap().occupied)
	}
	occupied := s.occupied.Load()
	return occupied > b.machine/100*strainPercent || occupied+min(int64(changes)*copySize, retained) > b.heapLimit()
}

// Overstrained reports whether a writer that holds locks, and so cannot wait, must fail:
// the heap has reached its limit, and is still Strained after a collection.
func (b *Budget) Overstrained() bool {
	if !b.Strained(0) || b.strain.occupied.Load() <= b.heapLimit() {
		return false
	}
	runtime.GC()
	b.strain.occupied.Store(readHeap().occupied)
	return b.Strained(0)
}

// AwaitRelief returns once b is not Strained, or ctx has ended.
func (b *Budget) AwaitRelief(ctx context.Context, changes int) {
	for b.Strained(changes) && ctx.Err() == nil {
		time.Sleep(reliefInterval)
	}
}
