// Package journal puts all writes into one order, as commands that replay to the
// same state.
//
// A connection collects its writes in a Batch and appends that while it still
// holds its shards, so the order agrees with what clients saw. It goes to the Journal,
// for the log, and to the Backlog, for replicas. The lock order is shards, then either
// of those, and no I/O happens under any.
package journal

import (
	"io"
	"sync"
	"sync/atomic"
)

// A Journal is the stream of writes on its way to the log.
type Journal struct {
	mu      sync.Mutex
	pending []byte
	db      int
	end     atomic.Int64

	flushing sync.Mutex
	out      io.Writer
	taken    []byte // from pending, and not yet written
	takenEnd int64
	// written moves only when a write succeeds, since one that stops half way has not synced.
	written atomic.Int64
}

// New returns a journal that Flush writes to out.
func New(out io.Writer) *Journal { return &Journal{out: out, db: noDatabase} }

// Append copies the batch's writes to the end of the journal.
func (j *Journal) Append(b *Batch) {
	if b.Empty() {
		return
	}
	j.mu.Lock()
	before := len(j.pending)
	if b.firstDB != j.db {
		j.pending = appendSelect(j.pending, b.firstDB)
	}
	j.pending, j.db = b.appendWrites(j.pending), b.lastDB
	j.end.Add(int64(len(j.pending) - before))
	j.mu.Unlock()
}

// Mark returns the journal's end, from which it can be read with no knowledge of
// what came before.
func (j *Journal) Mark() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.db = noDatabase
	return j.end.Load()
}

// Unwritten returns about how many bytes wait for Flush.
func (j *Journal) Unwritten() int64 { return j.end.Load() - j.written.Load() }

// Flush returns once everything appended so far has been written. The first caller
// writes for all who are waiting. After an error, the next call tries the rest.
func (j *Journal) Flush() error {
	end := j.end.Load()
	if j.written.Load() >= end {
		return nil
	}
	j.flushing.Lock()
	defer j.flushing.Unlock()
	for j.written.Load() < end {
		if len(j.taken) == 0 {
			j.mu.Lock()
			j.taken, j.pending, j.takenEnd = j.pending, j.taken, j.end.Load()
			j.mu.Unlock()
		}
		if n, err := j.out.Write(j.taken); err != nil {
			j.taken = j.taken[n:]
			return err
		}
		j.written.Store(j.takenEnd)
		j.taken = emptied(j.taken)
	}
	return nil
}

// emptied keeps a buffer for reuse, unless a rare large command made it grow.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 1<<20 {
		return nil
	}
	return buffer[:0]
}
