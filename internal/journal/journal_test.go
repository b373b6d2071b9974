package journal

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/heaptest"
	"github.com/bitloom/bitloom/internal/resp"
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
