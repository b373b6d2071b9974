package memory

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	unit    = 1 << 20
	machine = baseline + 100*unit // so that a unit is one percent
)

func TestDataLoansAndBuffersEachHaveMoreRoomThanTheLast(t *testing.T) {
	b := NewBudget(machine)
	require.NoError(t, b.Reserve(dataPercent*unit))
	assert.False(t, b.Full())
	require.ErrorIs(t, b.Reserve(1), ErrFull)

	require.NoError(t, b.Borrow((loanPercent-dataPercent)*unit))
	require.ErrorIs(t, b.Borrow(1), ErrFull)
	assert.True(t, b.Full())
	b.SetEvictable(true)
	assert.False(t, b.Full())

	buffer := b.NewBuffer()
	require.NoError(t, buffer.Resize((bufferPercent-loanPercent)*unit))
	require.ErrorIs(t, buffer.Resize(buffer.Size()+1), ErrFull)
	assert.True(t, b.Full(), "eviction has fallen behind")
	assert.False(t, b.Exhausted())

	b.Add(1)
	assert.True(t, b.Exhausted())
	require.NoError(t, buffer.Resize(unit), "a buffer can always shrink")
	buffer.Release(unit)
	b.Add(-b.Data())
	assert.Zero(t, b.Used())
}

func TestMaxMemoryLimitsDataButNotBuffers(t *testing.T) {
	b := NewBudget(machine)
	b.SetMaxMemory(10 * unit)
	buffer := b.NewBuffer()
	require.NoError(t, buffer.Resize(20*unit))
	require.NoError(t, b.Reserve(10*unit-SmallAllocation))
	assert.False(t, b.OverLimit())
	require.ErrorIs(t, b.Reserve(1), ErrFull)
	b.Add(1)
	assert.True(t, b.Full())
	assert.False(t, b.CouldHold(10*unit))
	b.SetMaxMemory(0)
	assert.False(t, b.Full())
}

func TestAHugeRequestIsRefusedWithoutOverflow(t *testing.T) {
	b := NewBudget(machine)
	b.Add(unit)
	require.ErrorIs(t, b.Reserve(math.MaxInt64), ErrFull)
	assert.EqualValues(t, unit, b.Used())
}

func TestConcurrentCallersAreNeverGivenTheSameBytes(t *testing.T) {
	b := NewBudget(machine)
	var granted atomic.Int64
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for b.Reserve(unit/64) == nil {
				granted.Add(unit / 64)
			}
		})
	}
	callers.Wait()
	assert.Equal(t, granted.Load(), b.Data())
	assert.LessOrEqual(t, granted.Load(), int64(dataPercent*unit))
}

func TestALargeAllocationWaitsForGarbageAndIsRefusedByWhatIsLive(t *testing.T) {
	runtime.GC()
	b := NewBudget(readHeap().occupied + 100*unit)
	b.guard.on.Store(true)
	uncounted := make([]byte, 60*unit)
	buffer := b.NewBuffer()
	require.ErrorIs(t, buffer.Resize(50*unit), ErrFull)
	assert.Zero(t, b.Used())
	runtime.KeepAlive(uncounted)
	require.NoError(t, buffer.Resize(50*unit))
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
