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
// Up to maxCredit of earlier calm counts towards that pause, so that a rare one stops nothing.
const (
	longYield   = time.Millisecond
	pauseFactor = 20
	maxCredit   = 200 * time.Millisecond
)

type backoff struct{ until atomic.Int64 }

var (
	kernelYields backoff
	start        = time.Now()
)

func sinceStart() time.Duration { return time.Since(start) }

func (b *backoff) try(yield func(), now func() time.Duration) {
	before, until := now(), time.Duration(b.until.Load())
	if before < until {
		return
	}
	yield()
	if lost := now() - before; lost >= longYield {
		b.until.Store(int64(max(until, before-maxCredit) + pauseFactor*lost))
	}
}
