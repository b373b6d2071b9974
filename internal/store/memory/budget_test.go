package memory

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	unit    = 1 << 20
	machine = baseline + 100*unit // so that a unit is one percent
)

func TestEachPurposeHasAtLeastTheRoomOfTheLast(t *testing.T) {
	b := NewBudget(machine)
	require.NoError(t, b.Take(Write, 75*unit))
	require.ErrorIs(t, b.Take(Write, 1), ErrFull)
	require.NoError(t, b.Take(Loan, 5*unit))
	require.ErrorIs(t, b.Take(Loan, 1), ErrFull)
	require.ErrorIs(t, b.Take(Transaction, 1), ErrFull)

	buffer := b.NewBuffer(Output)
	require.NoError(t, buffer.Resize(5*unit))
	require.ErrorIs(t, buffer.Grow(1), ErrFull)
	require.NoError(t, b.Take(Replay, 7*unit))
	require.ErrorIs(t, b.Take(Replay, 1), ErrFull)
	require.NoError(t, b.Ask(Change, 0), "a delete needs no room")

	require.NoError(t, buffer.Resize(unit), "a buffer can always shrink")
	require.NoError(t, buffer.Grow(unit), "and somebody can always connect")
	require.ErrorIs(t, buffer.Grow(1), ErrFull)
	buffer.Clear()
	b.Add(-b.Data())
	assert.Zero(t, b.Used())
}

func TestWhateverAClientMayStoreLeavesAReplayRoomToSpare(t *testing.T) {
	replay := thresholds[Replay]
	for _, p := range []Purpose{Write, Loan, Transaction} {
		assert.Less(t, cmp.Or(thresholds[p].data, thresholds[p].total)+5, replay.data)
		assert.Less(t, thresholds[p].total+5, replay.total)
	}
	for _, threshold := range thresholds {
		assert.Greater(t, threshold.heap, int64(collectorPercent))
		assert.LessOrEqual(t, threshold.heap, replay.heap)
	}
}

func TestMaxMemoryLimitsDataButNotBuffers(t *testing.T) {
	b := NewBudget(machine)
	b.SetMaxMemory(10 * unit)
	buffer := b.NewBuffer(Work)
	require.NoError(t, buffer.Resize(20*unit))
	require.NoError(t, b.Take(Write, 10*unit-SmallAllocation))
	assert.Zero(t, b.Room(Write))
	require.ErrorIs(t, b.Take(Write, 1), ErrFull)
	require.NoError(t, b.Take(Replay, unit))
	assert.Negative(t, b.Room(Write))
	b.SetMaxMemory(0)
	assert.Positive(t, b.Room(Write))
}

func TestAHugeRequestIsRefusedWithoutOverflow(t *testing.T) {
	b := NewBudget(machine)
	b.Add(unit)
	require.ErrorIs(t, b.Take(Write, math.MaxInt64), ErrFull)
	assert.EqualValues(t, unit, b.Used())
}

func TestConcurrentCallersAreNeverGivenTheSameBytes(t *testing.T) {
	b := NewBudget(machine)
	var granted atomic.Int64
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for b.Take(Write, unit/64) == nil {
				granted.Add(unit / 64)
			}
		})
	}
	callers.Wait()
	assert.Equal(t, granted.Load(), b.Data())
	assert.LessOrEqual(t, granted.Load(), int64(75*unit))
}

// watched returns the budget of this process, and 60 of its 100 units that nothing counts.
func watched() (b *Budget, uncounted []byte) {
	debug.FreeOSMemory()
	b, uncounted = NewBudget(Resident()+100*unit), make([]byte, 60*unit)
	b.heap.on.Store(true)
	b.review()
	return b, uncounted
}

func TestALargeAllocationWaitsForGarbageAndIsRefusedByWhatIsLive(t *testing.T) {
	b, uncounted := watched()
	buffer := b.NewBuffer(Work)
	require.ErrorIs(t, buffer.Resize(50*unit), ErrFull)
	assert.Zero(t, b.Used())
	require.ErrorIs(t, b.Ask(Work, 50*unit), ErrFull)
	assert.Less(t, b.Room(Write), int64(40*unit), "small writes and eviction know of it too")
	runtime.KeepAlive(uncounted)
	b.heap.collectedAt -= 2 * time.Second
	b.review()
	require.NoError(t, buffer.Resize(50*unit))
}

func TestAWriterWaitsForASnapshotThatAReplyDoesNotWaitFor(t *testing.T) {
	b, retained := watched()
	release := b.RetainSnapshot(int64(len(retained)))
	require.ErrorIs(t, b.Ask(Output, 50*unit), ErrRetained)
	granted := make(chan error)
	go func() { granted <- b.Take(Write, 50*unit) }()
	require.Eventually(t, func() bool { return b.Stalled() > 0 }, time.Minute, time.Millisecond)
	runtime.KeepAlive(retained)
	release()
	require.NoError(t, <-granted)
}

func TestTheCollectorsHeadroomShrinksToAFewPercentOfALargeHeap(t *testing.T) {
	assert.Equal(t, maxGCPercent, gcPercent(0, minHeadroom))
	assert.Equal(t, 50, gcPercent(2*minHeadroom, minHeadroom))
	assert.Equal(t, headroomPercent, gcPercent(1<<40, minHeadroom))
}

func TestOnlyABusyHeapOnARoomyMachineGetsMoreHeadroom(t *testing.T) {
	assert.EqualValues(t, busyHeadroom, NewBudget(8<<30).headroom(1<<30))
	assert.EqualValues(t, minHeadroom, NewBudget(8<<30).headroom(1<<20))
	assert.EqualValues(t, minHeadroom, NewBudget(256<<20).headroom(1<<30))

	limited := NewBudget(8 << 30)
	limited.SetMaxMemory(256 << 20)
	assert.EqualValues(t, minHeadroom, limited.headroom(1<<30))
}
