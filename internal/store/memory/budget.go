// Package memory keeps the process within the memory that it has. Go cannot
// recover from a failed allocation, so large ones are asked for beforehand.
//
// There is one rule: [Budget.Ask] grants a size for a purpose if it fits under that purpose's
// thresholds twice. It must fit the counted bytes, which are exact about who holds what and
// include what has been promised, such as a filter that was never written. And it must fit the
// real heap, which also holds what cannot be counted: garbage, fragmentation, and the old form of
// whatever changed while a clone was being read. The two are never compared with each other.
package memory

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"
)

var (
	// ErrFull reports that there is not enough memory left.
	ErrFull = errors.New("not enough memory")
	// ErrRetained is an ErrFull that will pass, once the clones that are being read are released.
	ErrRetained = fmt.Errorf("%w while a snapshot is being read", ErrFull)
)

// SmallAllocation is what a command may allocate without asking.
const SmallAllocation = 16 << 10

// A Budget counts the bytes held by data and by clients' buffers. The machine
// limits their sum. maxmemory limits only the data, so that a slow client or a
// long pipeline does not push keys out.
type Budget struct {
	machine   int64
	limits    [purposes]threshold // in bytes
	floor     int64
	maxData   atomic.Int64
	evictable atomic.Bool
	data      atomic.Int64
	buffers   atomic.Int64
	heap      heapWatch
	clones    clones
}

// NewBudget returns the budget of a process that may use the given number of bytes.
func NewBudget(machine int64) *Budget {
	usable := max(machine-baseline, machine/2)
	share := func(percent, of int64) int64 {
		if percent == 0 {
			return math.MaxInt64 / 2
		}
		return of / 100 * percent
	}
	b := &Budget{machine: machine, floor: share(bufferFloor, usable)}
	for p, t := range thresholds {
		b.limits[p] = threshold{share(t.data, usable), share(t.total, usable), share(t.heap, machine), t.waits}
	}
	b.heap.wanted = make(chan struct{}, 1)
	b.SetMaxMemory(0)
	return b
}

// SetMaxMemory limits the data to n bytes. Zero leaves only the machine's limit.
func (b *Budget) SetMaxMemory(n int64) {
	if n == 0 {
		n = math.MaxInt64 / 2
	}
	b.maxData.Store(n - SmallAllocation)
}

// Evictable reports whether eviction can make room.
func (b *Budget) Evictable() bool { return b.evictable.Load() }

// SetEvictable says whether eviction can make room.
func (b *Budget) SetEvictable(can bool) { b.evictable.Store(can) }

// Machine returns the number of bytes that the budget was made for.
func (b *Budget) Machine() int64 { return b.machine }

// LongestElement returns the most bytes that a key or element may have. Loading holds each in one
// piece beside all the data, and a hash field comes with its value.
func (b *Budget) LongestElement() int { return int(b.machine / 12) }

// Data returns the bytes that keys and values hold.
func (b *Budget) Data() int64 { return b.data.Load() }

// Used returns the bytes that data and buffers hold.
func (b *Budget) Used() int64 { return b.data.Load() + b.buffers.Load() }

// Add counts data that was allocated without asking or, if n is negative, dropped.
func (b *Budget) Add(n int64) {
	if b.data.Add(n); n > 0 {
		b.heap.estimate.Add(n)
	}
}

// Room returns how many more bytes could be counted for a purpose. It is negative past the limit.
func (b *Budget) Room(p Purpose) int64 {
	limit, data, buffers := &b.limits[p], b.data.Load(), b.buffers.Load()
	room := min(limit.data-data, min(limit.total, limit.heap-b.heap.uncounted.Load())-data-buffers)
	switch p {
	case Write:
		return min(room, b.maxData.Load()-data)
	case Work, Output:
		return max(room, b.floor-buffers)
	case Change:
		return math.MaxInt64
	}
	return room
}

// Ask returns nil if n more bytes may be allocated for a purpose. It counts nothing, so it is
// for memory that is soon let go of.
func (b *Budget) Ask(p Purpose, n int64) error {
	if !b.hasRoom(p, n) {
		return ErrFull
	}
	return b.askHeap(p, n)
}

// hasRoom does not refuse a large request for uncounted memory that may have gone.
func (b *Budget) hasRoom(p Purpose, n int64) bool {
	short := n - b.Room(p)
	if short > 0 && n >= b.machine/largeShare && b.heap.uncounted.Load() > max(short, b.limits[p].heap-b.limits[p].total) {
		b.heap.mu.Lock()
		defer b.heap.mu.Unlock()
		b.collect(n)
		return n <= b.Room(p)
	}
	return short <= 0
}

// Take is Ask that counts the bytes as data, until Add takes them off again.
func (b *Budget) Take(p Purpose, n int64) error { return b.take(&b.data, p, n, n) }

// take counts n bytes, for which fresh ones are about to be allocated.
func (b *Budget) take(counter *atomic.Int64, p Purpose, n, fresh int64) error {
	if !b.hasRoom(p, n) {
		return ErrFull
	}
	// Counting before the second look means that two callers cannot both be given the last bytes.
	err := ErrFull
	if counter.Add(n); b.Room(p) >= 0 {
		err = b.askHeap(p, fresh)
	}
	if err != nil {
		counter.Add(-n)
	}
	return err
}
