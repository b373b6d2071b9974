// Package memory keeps the process within the memory that it has. Go cannot
// recover from a failed allocation, so large ones are asked for beforehand.
package memory

import (
	"errors"
	"math"
	"sync/atomic"
)

// ErrFull reports that there is not enough memory left.
var ErrFull = errors.New("not enough memory")

// Data may fill less than buffers, so that reads and deletes work on a full server.
// The rest is for the runtime, for garbage and for the kernel's socket buffers.
const (
	dataPercent   = 75
	loanPercent   = 80 // for data that eviction is about to make up for
	bufferPercent = 85
	baseline      = 16 << 20
)

// SmallAllocation is what a command may allocate without asking.
const SmallAllocation = 16 << 10

// A Budget counts the bytes held by data and by clients' buffers. The machine
// limits their sum. maxmemory limits only the data, so that a slow client or a
// long pipeline does not push keys out.
type Budget struct {
	machine   int64
	dataLimit int64
	loanLimit int64
	limit     int64
	maxData   atomic.Int64
	evictable atomic.Bool
	data      atomic.Int64
	buffers   atomic.Int64
	guard     guard
	strain    strain
}

// NewBudget returns the budget of a process that may use the given number of bytes.
func NewBudget(machine int64) *Budget {
	usable := max(machine-baseline, machine/2) / 100
	b := &Budget{
		machine: machine, dataLimit: usable * dataPercent, loanLimit: usable * loanPercent, limit: usable * bufferPercent,
	}
	b.SetMaxMemory(0)
	return b
}

// SetMaxMemory limits the data to n bytes. Zero leaves only the machine's limit.
func (b *Budget) SetMaxMemory(n int64) {
	if n == 0 {
		n = math.MaxInt64
	}
	b.maxData.Store(n - SmallAllocation)
}

// Evictable reports whether eviction can make room.
func (b *Budget) Evictable() bool { return b.evictable.Load() }

// SetEvictable says whether eviction can make room. While it can, writes may
// overdraw the budget.
func (b *Budget) SetEvictable(can bool) { b.evictable.Store(can) }

// Machine returns the number of bytes that the budget was made for.
func (b *Budget) Machine() int64 { return b.machine }

// Data returns the bytes that keys and values hold.
func (b *Budget) Data() int64 { return b.data.Load() }

// Used returns the bytes that data and buffers hold.
func (b *Budget) Used() int64 { return b.data.Load() + b.buffers.Load() }

// OverLimit reports whether there is more data than maxmemory or the machine allows.
func (b *Budget) OverLimit() bool {
	data := b.data.Load()
	return data > b.maxData.Load() || data+b.buffers.Load() > b.dataLimit
}

// Full reports whether commands that add data must be refused.
func (b *Budget) Full() bool { return b.OverLimit() && (!b.Evictable() || b.Used() > b.loanLimit) }

// CouldHold reports whether n bytes would fit if there were no other data.
func (b *Budget) CouldHold(n int64) bool {
	return n <= b.maxData.Load() && n <= b.dataLimit-b.buffers.Load()
}

// Exhausted reports whether even the room kept for buffers has gone.
func (b *Budget) Exhausted() bool { return b.Used() > b.limit }

// Add counts data that was allocated or, if n is negative, dropped.
func (b *Budget) Add(n int64) { b.data.Add(n) }

// Reserve counts n bytes of data that are about to be allocated, if they fit.
func (b *Budget) Reserve(n int64) error {
	err := b.Borrow(n)
	if err == nil && b.OverLimit() {
		b.Add(-n)
		return ErrFull
	}
	return err
}

// Borrow is Reserve up to what the machine can bear, whatever maxmemory is.
func (b *Budget) Borrow(n int64) error { return b.take(&b.data, n, b.loanLimit) }

// CanBorrow reports whether Borrow would succeed.
func (b *Budget) CanBorrow(n int64) bool { return b.Used()+n <= b.loanLimit }

func (b *Budget) take(counter *atomic.Int64, n, limit int64) error {
	if n > limit {
		return ErrFull
	}
	// Counting first means that two callers cannot both be given the last bytes.
	if counter.Add(n); n > 0 && b.Used() > limit {
		counter.Add(-n)
		return ErrFull
	}
	return nil
}

// A Buffer is the share of a Budget that one of a client's buffers holds.
type Buffer struct {
	budget *Budget
	size   int
}

// NewBuffer returns an empty share.
func (b *Budget) NewBuffer() Buffer { return Buffer{budget: b} }

// Size returns the size of the share.
func (b *Buffer) Size() int { return b.size }

// Resize changes the share, unless there is no room for it to grow.
func (b *Buffer) Resize(size int) error {
	growth := size - b.size
	if err := b.budget.take(&b.budget.buffers, int64(growth), b.budget.limit); err != nil {
		return err
	}
	b.size = size
	// A buffer that grows by half or more is copied, so both exist for a moment.
	err := b.budget.Afford(int64(min(size, 3*growth)))
	if err != nil {
		b.Release(growth)
	}
	return err
}

// Release gives back n bytes.
func (b *Buffer) Release(n int) {
	b.size -= n
	b.budget.buffers.Add(int64(-n))
}
