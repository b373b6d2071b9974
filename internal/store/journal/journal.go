// Package journal puts all writes into one order, as commands that replay to the
// same state.
//
// A connection collects its writes in a Batch and appends that while it still
// holds its shards, so the order agrees with what clients saw. It goes to the Journal,
// for the log, and to the Backlog, for replicas. The lock order is shards, then either
// of those, and no I/O happens under any.
package journal

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

// A Journal is the stream of writes on its way to the log.
type Journal struct {
	mu      sync.Mutex
	parts   []part // large batches, and what came before them
	pending []byte // follows the parts
	db      int
	end     atomic.Int64

	flushing sync.Mutex
	out      io.Writer
	taken    []part // from the above, and not yet written
	spare    []byte // the next pending
	takenEnd int64
	// written moves only when a write succeeds, since one that stops half way has not synced.
	written atomic.Int64
}

// New returns a journal that Flush writes to out.
func New(out io.Writer) *Journal { return &Journal{out: out, db: noDatabase} }

// Append adds the batch's writes to the end of the journal.
func (j *Journal) Append(b *Batch) {
	if b.Empty() {
		return
	}
	j.mu.Lock()
	added := -len(j.pending)
	if b.firstDB != j.db {
		j.pending = appendSelect(j.pending, b.firstDB)
	}
	for _, p := range b.parts {
		switch {
		case p.audience == ReplicasOnly:
		case !b.Large():
			j.pending = append(j.pending, p.bytes...)
		default:
			j.parts = append(j.parts, part{bytes: j.pending}, p)
			added, j.pending = added+len(j.pending)+len(p.bytes), j.pending[len(j.pending):]
		}
	}
	j.pending, j.db = append(j.pending, b.tail...), b.lastDB
	j.end.Add(int64(added + len(j.pending)))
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
			j.take()
		}
		for i := range j.taken {
			// The last is written even if it is empty, which repeats a sync that has failed.
			if p := &j.taken[i]; len(p.bytes) > 0 || i == len(j.taken)-1 {
				n, err := j.out.Write(p.bytes)
				if p.bytes = p.bytes[n:]; err != nil {
					return err
				}
			}
		}
		j.written.Store(j.takenEnd)
		clear(j.taken)
		j.taken = j.taken[:0]
	}
	return nil
}

// take swaps the two buffers, but does not keep one that a burst of writes has made large.
func (j *Journal) take() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.taken, j.takenEnd = append(append(j.taken, j.parts...), part{bytes: j.pending}), j.end.Load()
	if j.parts, j.pending, j.spare = nil, j.spare, j.pending[:0]; cap(j.spare) > partLen {
		j.spare = nil
	}
}

// CopyBorrowed ends every loan of an argument that Flush has failed to write, if ask grants the memory.
func (j *Journal) CopyBorrowed(ask func(size int) error) error {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	j.mu.Lock()
	j.taken, j.parts = append(j.taken, j.parts...), nil
	j.takenEnd = j.end.Load() - int64(len(j.pending))
	j.mu.Unlock()
	for i, p := range j.taken {
		if p.borrowed {
			if err := ask(len(p.bytes)); err != nil {
				return err
			}
			j.taken[i] = part{bytes: bytes.Clone(p.bytes)}
		}
	}
	return nil
}
