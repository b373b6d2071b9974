package dispatch

import (
	"cmp"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A handler can neither wait for the disk nor fail half way. So what it will read of a cold bitmap
// is read beforehand from a clone, with no shard held. That finds any damage while nothing has changed,
// and leaves the bytes in the system's cache. A spare worker serves the other clients meanwhile.

// A coldRead is one command's use of one cold bitmap.
type coldRead struct {
	command *command.Command
	args    [][]byte
	key     int // its index in args
	clone   *bitmap.Bitmap
}

// coldReads returns what r will read from the disk, if it has not been read already. Its shards must be held.
func (s *Session) coldReads(r *request) (reads []coldRead) {
	switch {
	case r.readAhead:
		return nil
	case r.flags&command.RunsQueue == 0:
		return s.appendColdReads(nil, r.command, r.args, r.first)
	}
	for _, piece := range s.multi.pieces {
		for args := [][]byte(nil); len(piece) > 0; {
			_, args, _, piece, _ = redcon.ReadNextCommand(piece, args[:0])
			queued, _ := s.table.Resolve(args) // it was resolved when it was queued
			before := len(reads)
			if reads = s.appendColdReads(reads, queued, args, nil); len(reads) > before {
				args = nil
			}
		}
	}
	for i := range s.multi.latest {
		queued := &s.multi.latest[i]
		reads = s.appendColdReads(reads, queued.command, queued.args, queued.first)
	}
	return reads
}

func (s *Session) appendColdReads(reads []coldRead, c *command.Command, args [][]byte, only *keyspace.Lookup) []coldRead {
	if c.ReadAhead == nil || only != nil && s.Tx.ColdBitmap(only.Key, only) == nil {
		return reads
	}
	var seen map[*bitmap.Bitmap]bool
	for i := range c.Keys.Indexes(args) {
		if i == c.Keys.First && c.Use == command.Overwrites {
			continue
		}
		if bits := s.Tx.ColdBitmap(s.store.Key(args[i]), nil); bits != nil && !seen[bits] {
			if seen == nil {
				seen = map[*bitmap.Bitmap]bool{}
			}
			// Unless a key has an argument of its own, another mention reads nothing new.
			seen[bits], reads = c.Keys.Step == 1, append(reads, coldRead{c, args, i, bits.Clone()})
		}
	}
	return reads
}

// readAhead does the reads and releases their clones. It returns the first error.
func (s *Session) readAhead(reads []coldRead) (failure error) {
	for _, read := range reads {
		if err := bitmap.Try(func() { read.command.ReadAhead(read.clone, command.ArgsFrom(read.args, read.key+1)) }); err != nil {
			failure = cmp.Or(failure, command.Unreadable(read.args[read.key], err))
		}
		read.clone.Release()
	}
	return failure
}

// readAheadUnlocked ends the run, and leaves r to be tried again.
func (s *Session) readAheadUnlocked(r *request, reads []coldRead) {
	s.unlock()
	err := s.readAhead(reads)
	if r.readAhead = true; r.flags&command.RunsQueue == 0 { // each command of a transaction gets its own error
		r.err = err
	}
}
