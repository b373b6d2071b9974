package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// sampleInterval keeps the cost of asking the runtime out of sight.
	sampleInterval = 100 * time.Microsecond
	// largeShare of the machine is enough new garbage, or a large enough request, to be worth
	// another collection at once. Otherwise collections are a tuneInterval apart.
	largeShare = 128
	// promiseHalfLife forgets grants that are never taken up, as a filter's or an overestimate.
	promiseHalfLife = 20 * time.Millisecond
)

// A heapWatch follows the real heap. The collector's own limit never delays an allocation.
type heapWatch struct {
	on atomic.Bool // the budget is that of this process
	// estimate is the last sample and all that was granted since. Most requests need no more.
	estimate atomic.Int64
	// uncounted is what the last collection left beyond the counted bytes, with no clone to explain it.
	uncounted atomic.Int64
	sampledAt atomic.Int64
	wanted    chan struct{} // asks Govern for a collection

	mu       sync.Mutex
	last     heap
	promised int64 // in large grants that may not have been allocated yet
	// These are of the last collection.
	collectedAt             time.Duration
	allocatedThen, heldThen int64
}

var start = time.Now()

func (b *Budget) askHeap(p Purpose, n int64) error {
	h, limit := &b.heap, &b.limits[p]
	switch {
	case !h.on.Load():
		return nil
	case p == Change:
		return b.askToChange()
	case n < SmallAllocation:
		h.estimate.Add(n)
		return nil
	}
	err := b.fit(n, limit.heap)
	for began := time.Now(); limit.waits && b.awaitRelease(err, began); {
		err = b.fit(n, limit.heap)
	}
	return err
}

// askToChange comes before every run of commands, so it leaves any collection to Govern.
func (b *Budget) askToChange() error {
	h, limit, retained := &b.heap, b.limits[Change].heap, b.clones.retained.Load()
	if h.estimate.Load()+retained <= limit {
		return nil
	}
	if now := int64(time.Since(start)); now-h.sampledAt.Load() >= int64(sampleInterval) && h.mu.TryLock() {
		b.sample()
		h.mu.Unlock()
	}
	if h.estimate.Load() <= limit {
		return nil
	}
	select {
	case h.wanted <- struct{}{}:
	default:
	}
	if retained == 0 {
		return nil
	}
	return ErrRetained
}

// fit promises n bytes if the heap stays under limit with them, after a collection if need be.
func (b *Budget) fit(n, limit int64) error {
	h := &b.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.estimate.Load()+b.clones.retained.Load()+n > limit && b.sample()+n > limit {
		retained, snapshots := b.clones.retained.Load(), b.clones.snapshots.Load()
		// With no garbage and no snapshot, the counted bytes leave room for all that is promised.
		if b.collect(n); h.last.resident+n > limit && retained == 0 {
			return ErrFull
		} else if h.last.resident+min(snapshots, 1)*h.promised+n > limit {
			return ErrRetained
		}
	}
	if n >= b.machine/largeShare {
		b.sample() // so that what was allocated before does not count as taking this up
		h.promised += n
	}
	h.estimate.Add(n)
	return nil
}

// sample returns the new estimate. It needs mu.
func (b *Budget) sample() int64 {
	h, now, at := &b.heap, readHeap(), int64(time.Since(start))
	halvings := at/int64(promiseHalfLife) - h.sampledAt.Swap(at)/int64(promiseHalfLife)
	h.promised, h.last = max(h.promised-(now.allocated-h.last.allocated), 0)>>halvings, now
	h.estimate.Store(now.resident + h.promised)
	return now.resident + h.promised
}

// collect frees what it can for a request of n bytes, unless little has changed since it just did. It needs mu.
func (b *Budget) collect(n int64) {
	h, used, retained := &b.heap, b.Used(), b.clones.retained.Load()
	change := max(n, h.last.allocated-h.allocatedThen, h.heldThen-used-retained)
	if change < b.machine/largeShare && time.Since(start)-h.collectedAt < tuneInterval {
		return
	}
	runtime.GC() // what lies in a pool survives one collection
	debug.FreeOSMemory()
	b.sample()
	h.collectedAt, h.allocatedThen, h.heldThen = time.Since(start), h.last.allocated, used+retained
	if retained+b.clones.retained.Load() == 0 {
		h.uncounted.Store(max(h.last.resident-max(used, b.Used()), 0))
	}
}

// review is Govern's look at the heap. It collects if a request has found too little room, or if
// uncounted memory, which may have gone meanwhile, is what keeps writes out.
func (b *Budget) review() heap {
	h := &b.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	write := &b.limits[Write]
	if b.sample() > b.limits[Change].heap || h.uncounted.Load() > write.heap-write.total && time.Since(start)-h.collectedAt > time.Second {
		b.collect(0)
	}
	return h.last
}

// Uncounted returns at most how much of the heap is neither data, a buffer nor held by a clone.
func (b *Budget) Uncounted() int64 { return readHeap().objects - b.Used() - b.clones.retained.Load() }

// Resident returns the memory that the process has taken from the system.
func Resident() int64 { return readHeap().resident }

type heap struct{ live, allocated, objects, resident int64 }

func readHeap() heap {
	samples := [...]metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples[:])
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heap{live: value(0), allocated: value(1), objects: value(2) + value(3), resident: value(4) - value(5)}
}
