package memory

import (
	"bytes"
	"fmt"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// minHugeHeap is about what the processor can address without walking page tables.
	minHugeHeap = 16 << 20
	// maxHoles is how many small pages of a huge one may not have been resident.
	maxHoles    = 8
	gatherSlice = 5 * time.Millisecond
)

// A gatherer moves the heap into huge pages. A random bit of a large bitmap or a random
// key otherwise costs a walk of the page tables on top of its cache miss. It takes only
// ranges that are resident already, so memory does not grow, and there is no fork for
// them to make costly.
type gatherer struct {
	next, end uintptr
	resident  int64 // at the start of the last pass
	passed    time.Time
}

// step does a few milliseconds of a pass over the heap, which starts when that has changed.
func (g *gatherer) step(resident int64) {
	if g.next >= g.end {
		changed := max(resident-g.resident, g.resident-resident) > resident/16
		if resident < minHugeHeap || !changed && time.Since(g.passed) < time.Minute {
			return
		}
		g.next, g.end = heapRange()
		g.resident, g.passed = resident, time.Now()
	}
	pages := make([]byte, hugePage/os.Getpagesize())
	for start := time.Now(); g.next < g.end && time.Since(start) < gatherSlice; g.next += hugePage {
		_, _, errno := unix.Syscall(unix.SYS_MINCORE, g.next, hugePage, uintptr(unsafe.Pointer(&pages[0])))
		if errno == 0 && bytes.Count(pages, []byte{0}) <= maxHoles {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, g.next, hugePage, unix.MADV_COLLAPSE) // only advice
		}
	}
}

// heapObject is a global so that what it points to must be on the heap.
var heapObject atomic.Pointer[[64]byte]

// heapRange returns the whole huge pages of the mapping that holds the Go heap.
func heapRange() (start, end uintptr) {
	heapObject.Store(new([64]byte))
	inside := uintptr(unsafe.Pointer(heapObject.Load()))
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range bytes.Lines(maps) {
		if _, err := fmt.Sscanf(string(line), "%x-%x", &start, &end); err == nil && start <= inside && inside < end {
			return (start + hugePage - 1) &^ (hugePage - 1), end &^ (hugePage - 1)
		}
	}
	return 0, 0
}
