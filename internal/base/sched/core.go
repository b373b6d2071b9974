package sched

import (
	"sync/atomic"
	"time"
)

// YieldCore is Yield for a computation that keeps every core busy. It also gives way to other
// threads, such as a client on the same host, which would otherwise wait for the kernel's next tick.
func YieldCore() {
	kernelYields.try(yieldToKernel, sinceStart)
	Yield()
}

// On a busy host each yield to the kernel loses a whole time slice, and a computation would take several
// times as long. So one that lasts longYield stops them all for pauseFactor times as long as it lasted.
const (
	longYield   = time.Millisecond
	pauseFactor = 20
)

type backoff struct{ until atomic.Int64 }

var (
	kernelYields backoff
	start        = time.Now()
)

func sinceStart() time.Duration { return time.Since(start) }

func (b *backoff) try(yield func(), now func() time.Duration) {
	before := now()
	if int64(before) < b.until.Load() {
		return
	}
	yield()
	if lost := now() - before; lost >= longYield {
		b.until.Store(int64(before + pauseFactor*lost))
	}
}
