package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// guardedShare makes an allocation large from this share of the machine. The room
// above heapPercent covers smaller ones.
const guardedShare = 128

// A guard checks large allocations against the real heap. The budget counts what
// is held, but not the garbage, and the collector's limit never delays an allocation.
type guard struct {
	on atomic.Bool // the budget is that of this process

	mu        sync.Mutex
	promised  int64 // to callers that may not have allocated yet
	allocated int64 // by the process, at the last check
}

// Afford returns once the heap has room for n more bytes, after a collection if need be.
func (b *Budget) Afford(n int64) error {
	g := &b.guard
	if n < b.machine/guardedShare || !g.on.Load() {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now := readHeap()
	g.promised = max(g.promised-(now.allocated-g.allocated), 0)
	if now.occupied+g.promised+n > b.heapLimit() {
		runtime.GC()
		now, g.promised = readHeap(), 0
	}
	if g.allocated = now.allocated; now.occupied+n > b.heapLimit() {
		return ErrFull
	}
	g.promised += n
	return nil
}

func (b *Budget) heapLimit() int64 { return b.machine / 100 * heapPercent }
