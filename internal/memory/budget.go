// Package memory keeps the process within the memory that it has. Go cannot
// recover from a failed allocation, so large ones are asked for beforehand.
package memory

import (
	"errors"
	"sync/atomic"
)

// ErrFull reports that there is not enough memory left.
var ErrFull = errors.New("not enough memory")

// Data may fill less than buffers, so that reads and deletes work on a full server.
// The rest is for the runtime, for garbage and for the kernel's socket buffers.
const (
	dataPercent   = 75
	bufferPercent = 85
	baseline      = 16 << 20
)

// A Budget counts the bytes held by data and by clients' buffers.
type Budget struct {
	machine   int64
	dataLimit int64
	limit     int64
	data      atomic.Int64
	buffers   atomic.Int64
}

// NewBudget returns the budget of a process that may use the given number of bytes.
func NewBudget(machine int64) *Budget {
	usable := max(machine-baseline, machine/2) / 100
	return &Budget{machine: machine, dataLimit: usable * dataPercent, limit: usable * bufferPercent}
}

// Machine returns the number of bytes that the budget was made for.
func (b *Budget) Machine() int64 { return b.machine }

// Data returns the bytes that keys and values hold.
func (b *Budget) Data() int64 { return b.data.Load() }

// Used returns the bytes that data and buffers hold.
func (b *Budget) Used() int64 { return b.data.Load() + b.buffers.Load() }

// Full reports whether commands that add data must be refused.
func (b *Budget) Full() bool { return b.Used() > b.dataLimit }

// Exhausted reports whether even the room kept for buffers has gone.
func (b *Budget) Exhausted() bool { return b.Used() > b.limit }

// Add counts data that was allocated or, if n is negative, dropped.
func (b *Budget) Add(n int64) { b.data.Add(n) }

// Reserve counts n bytes of data that are about to be allocated, if they fit.
func (b *Budget) Reserve(n int64) error { return b.take(&b.data, n, b.dataLimit) }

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
	err := b.budget.take(&b.budget.buffers, int64(size-b.size), b.budget.limit)
	if err == nil {
		b.size = size
	}
	return err
}

// Release gives back n bytes.
func (b *Buffer) Release(n int) {
	b.size -= n
	b.budget.buffers.Add(int64(-n))
}
