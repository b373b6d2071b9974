// Package heaptest measures the heap for tests, in ways that sync.Pool does not upset.
package heaptest

import (
	"runtime"
	"testing"

	"github.com/bitloom/bitloom/internal/testutil/race"
)

// Allocations returns how many allocations a call of run makes, averaged over runs and rounded down.
// Under the race detector it skips the test, which is left to the run without the detector.
func Allocations(t *testing.T, runs int, run func()) int {
	t.Helper()
	if race.Enabled {
		t.Skip("the race detector makes pools drop items at random, so allocations cannot be counted")
	}
	return int(testing.AllocsPerRun(runs, run)) //nolint:forbidigo // the one guarded call
}

// AllocatedBy returns how many bytes run allocates, whether or not it keeps them.
func AllocatedBy(run func()) int {
	before := stats().TotalAlloc
	run()
	return int(stats().TotalAlloc - before)
}

// Live returns how many bytes of heap are in use.
func Live() int {
	runtime.GC()
	runtime.GC() // pools keep their contents for one more cycle
	return int(stats().HeapAlloc)
}

// HeldBy returns how many bytes of heap the result of build keeps alive.
func HeldBy(build func() any) int {
	result := build()
	with := Live()
	runtime.KeepAlive(result)
	return with - Live()
}

func stats() (s runtime.MemStats) {
	runtime.ReadMemStats(&s)
	return s
}
