package journal

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func newBacklog(machine, keep, most int64) *Backlog {
	b := NewBacklog(memory.NewBudget(machine))
	b.SetLimits(keep, most)
	return b
}

func takeAll(c *Cursor) string {
	p := make([]byte, c.Behind())
	return string(p[:c.Take(p)])
}

func TestACursorReadsExactlyTheStreamUntilItFallsTooFarBehind(t *testing.T) {
	const start, keep, most = 12345, 100_000, 400_000
	random, b := seeded.Rand(t), newBacklog(1<<30, keep, most)
	b.Restart(start, 0)
	var stream []byte
	var cursor *Cursor
	at, losses, noise := 0, 0, rand.NewChaCha8([32]byte{})
	for range 1000 {
		if cursor == nil {
			at = max(len(stream)-random.IntN(keep), 0)
			cursor = b.Open(int64(start+at), func() { cursor, losses = nil, losses+1 })
			require.NotNil(t, cursor)
		}
		piece := make([]byte, random.IntN(30_000))
		_, _ = noise.Read(piece)
		b.Relay(piece, 0)
		stream = append(stream, piece...)
		first, end := b.Held()
		require.LessOrEqual(t, end-first, int64(most+2*blockLen))
		if cursor == nil {
			require.Greater(t, len(stream)-at, most)
		} else if random.IntN(10) == 0 {
			got := make([]byte, random.IntN(300_000))
			n := cursor.Take(got)
			require.True(t, bytes.Equal(stream[at:min(at+len(got), len(stream))], got[:n]))
			at += n
		}
	}
	assert.Positive(t, losses)
	assert.Nil(t, b.Open(start, nil))
	assert.Nil(t, b.Open(b.End()+1, nil))
}

func TestABacklogGivesUpItsCursorsRatherThanPassTheBudget(t *testing.T) {
	b, lost := newBacklog(2<<20, 1<<30, 1<<30), false
	b.Open(0, func() { lost = true })
	b.Relay(make([]byte, 4<<20), 0)
	first, end := b.Held()
	assert.True(t, lost)
	assert.Less(t, end-first, int64(1<<20))
}

func TestMessagesGoToReplicasAndNotToTheLog(t *testing.T) {
	var log strings.Builder
	var batch Batch
	batch.AddFor(ReplicasOnly, 1, [][]byte{[]byte("hello")}, nil)
	batch.Add(1, []byte("a"))
	batch.AddFor(ReplicasOnly, 2, [][]byte{[]byte("bye")}, nil)
	j, b := New(&log), newBacklog(1<<30, 1, 1<<20)
	cursor := b.Open(0, nil)
	b.Append(&batch)
	assert.Empty(t, takeAll(cursor), "it is not leading")
	b.Lead(true)
	b.Append(&batch)
	j.Append(&batch)
	require.NoError(t, j.Flush())
	assert.Len(t, cursor.Arrived(), 1)
	assert.Equal(t, wire("SELECT 1", "hello", "a", "SELECT 2", "bye"), takeAll(cursor))
	assert.Equal(t, wire("SELECT 1", "a", "SELECT 2"), log.String())
}

func TestFeedingAReplicaDoesNotAllocate(t *testing.T) {
	b, taken := newBacklog(1<<30, 1<<20, 1<<20), make([]byte, 4096)
	b.Lead(true)
	cursor := b.Open(0, nil)
	var batch Batch
	batch.Add(0, make([]byte, 1000))
	assert.Zero(t, heaptest.Allocations(t, 5000, func() {
		b.Append(&batch)
		cursor.Take(taken)
	}))
}
