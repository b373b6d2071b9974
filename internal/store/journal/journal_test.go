package journal

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func add(j *Journal, db int, name string) {
	var b Batch
	b.Add(db, []byte(name))
	j.Append(&b)
}

func wire(lines ...string) string {
	var text []byte
	for _, line := range lines {
		text = resp.AppendCommand(text, bytes.Fields([]byte(line))...)
	}
	return string(text)
}

func TestADatabaseIsSelectedWhereItChangesAndAfterAMark(t *testing.T) {
	var out strings.Builder
	j := New(&out)
	var b Batch
	b.Add(0, []byte("a"))
	b.Add(3, []byte("b"))
	j.Append(&b)
	add(j, 3, "c")
	mark := j.Mark()
	add(j, 3, "d")
	require.NoError(t, j.Flush())
	assert.Equal(t, wire("SELECT 0", "a", "SELECT 3", "b", "c"), out.String()[:mark])
	assert.Equal(t, wire("SELECT 3", "d"), out.String()[mark:])
}

func TestNobodyIsToldOfSuccessByAWriteThatFailed(t *testing.T) {
	errFull := errors.New("full")
	for accepted := range len(wire("SELECT 0", "a")) + 1 {
		var out []byte
		room, failure := accepted, errFull
		j := New(writerFunc(func(p []byte) (int, error) {
			n := min(len(p), room)
			out, room = append(out, p[:n]...), room-n
			return n, failure
		}))
		add(j, 0, "a")
		require.ErrorIs(t, j.Flush(), errFull)
		require.ErrorIs(t, j.Flush(), errFull, "the bytes that it took were not synced")
		add(j, 0, "b")
		room, failure = 1000, nil
		require.NoError(t, j.Flush())
		assert.Equal(t, wire("SELECT 0", "a", "b"), string(out))
	}
}

func TestOneWriteServesAllWhoWait(t *testing.T) {
	writes, began, resume := 0, make(chan struct{}), make(chan struct{})
	j := New(writerFunc(func(p []byte) (int, error) {
		if writes++; writes == 1 {
			close(began)
			<-resume
		}
		return len(p), nil
	}))
	var clients sync.WaitGroup
	for i := range 10 {
		add(j, 0, "a")
		clients.Go(func() { assert.NoError(t, j.Flush()) })
		if i == 0 {
			<-began
		}
	}
	close(resume)
	clients.Wait()
	assert.Equal(t, 2, writes)
}

func TestJournallingDoesNotAllocate(t *testing.T) {
	j := New(writerFunc(func(p []byte) (int, error) { return len(p), nil }))
	var b Batch
	args := bytes.Fields([]byte("SETBIT key 7 1"))
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		b.Add(0, args...)
		j.Append(&b)
		b.Reset()
		_ = j.Flush()
	}))
}

func TestALongArgumentIsBorrowedUntilItIsWrittenOrCopied(t *testing.T) {
	var out []byte
	failure := errors.New("full")
	j := New(writerFunc(func(p []byte) (int, error) {
		if failure != nil {
			p = p[:min(len(p), 1000)]
		}
		out = append(out, p...)
		return len(p), failure
	}))
	long, other := bytes.Repeat([]byte("x"), 2*LongArg), bytes.Repeat([]byte("y"), 3*partLen)
	want := wire("SELECT 0", "a", "b "+string(long)+" "+string(other), "c", "d")
	add(j, 0, "a")
	var b Batch
	b.AddFor(ReplicasOnly, 0, [][]byte{[]byte("message")}, nil)
	b.AddFor(Everyone, 0, [][]byte{[]byte("b"), long, other}, [][]byte{long})
	b.Add(0, []byte("c"))
	assert.InDelta(t, len(other), b.Copied(), 100)
	j.Append(&b)
	b.Reset()
	b.Add(0, []byte("reused"))
	add(j, 0, "d")

	require.ErrorIs(t, j.Flush(), failure)
	require.ErrorIs(t, j.CopyBorrowed(func(int) error { return assert.AnError }), assert.AnError)
	require.NoError(t, j.CopyBorrowed(func(int) error { return nil }))
	clear(long)
	failure = nil
	require.NoError(t, j.Flush())
	assert.Zero(t, len(want)-len(out), "the difference in length")
	assert.Zero(t, strings.Compare(want, string(out)))
	assert.Zero(t, j.Unwritten())
}
