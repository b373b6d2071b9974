package memory

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// Machine returns the memory of the machine or, if that is less, of the container.
func Machine() (int64, error) {
	total, err := memlimit.FromSystem()
	if container, unlimited := memlimit.FromCgroup(); unlimited == nil {
		total = min(total, container)
	}
	return int64(total), err
}

const (
	// By default Go lets garbage grow as large as the live heap. Ours has few
	// pointers, so collecting far more often costs little.
	headroomPercent = 8
	minHeadroom     = 8 << 20
	// A small heap gets more while it is collected many times in an interval, as it is under
	// scripts, and if that is little beside the machine and maxmemory.
	busyHeadroom = 32 << 20
	busyShare    = 64
	maxGCPercent = 800

	tuneInterval = 100 * time.Millisecond
	quietBytes   = 64 << 10 // allocated in an interval
	quietTicks   = 3
	minSurplus   = 1 << 20
)

// Govern makes b the budget of this process, and steers the garbage collector until ctx ends, so
// that resident memory follows the data. It returns spare memory to the system once the server is quiet.
func (b *Budget) Govern(ctx context.Context) {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), b.machine/100*collectorPercent))
	b.heap.on.Store(true)
	defer b.heap.on.Store(false)
	cow.OnCopy(b.beforeCopy)
	defer cow.OnCopy(nil)
	var (
		last           heap
		percent, quiet int
		overhead       int64 // resident beyond the data, when there was no garbage
	)
	tune := func() {
		now := b.review()
		if p := gcPercent(now.live, b.headroom(now.allocated-last.allocated)); p != percent {
			percent = p
			debug.SetGCPercent(p)
		}
		if quiet++; now.allocated-last.allocated > quietBytes {
			quiet = 0
		}
		overhead = min(overhead, now.resident-b.Used())
		if quiet >= quietTicks && now.resident-b.Used()-overhead > max(minSurplus, now.live/50) {
			debug.FreeOSMemory()
			now, quiet = readHeap(), 0
			overhead = now.resident - b.Used()
		}
		last = now
	}
	ticks := time.NewTicker(tuneInterval)
	defer ticks.Stop()
	for tune(); ; {
		select {
		case <-ticks.C:
			tune()
		case <-b.heap.wanted:
			b.review()
		case <-ctx.Done():
			return
		}
	}
}

// headroom is the least room for garbage, after so much has been allocated in an interval.
func (b *Budget) headroom(allocated int64) int64 {
	return max(minHeadroom, min(allocated, busyHeadroom, min(b.machine, b.maxData.Load())/busyShare))
}

func gcPercent(live, headroom int64) int {
	return int(min(max(100*headroom/max(live, 1), headroomPercent), maxGCPercent))
}
