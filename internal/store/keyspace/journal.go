package keyspace

import (
	"time"

	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// maxUnwritten is how far the journal may get ahead of the log before a writer stops to write it.
const maxUnwritten = 4 << 20

type atomicState int

const (
	notAtomic atomicState = iota
	atomicEmpty
	atomicOpen // MULTI has been journalled
)

// Journaling reports whether anything reads the journal.
func (tx *Tx) Journaling() bool { return tx.store.Journal != nil || tx.store.Backlog.Leading() }

// Unlogged returns the bytes that the Tx holds of writes on their way to the log or to replicas.
func (l *Locker) Unlogged() int64 { return int64(l.batch.Copied()) }

// ReserveLog asks for the memory that journalling a large write will take, before it runs. Its long
// arguments must stay as they are until Unlock, because they are not copied.
func (l *Locker) ReserveLog(args [][]byte) error {
	if !l.Journaling() {
		return nil
	}
	const framing = len("$1024\r\n\r\n")
	size, long := len(args)*framing, 0
	for _, arg := range args {
		if size += len(arg); len(arg) >= journal.LongArg && l.atomic == notAtomic {
			long += len(arg)
		}
	}
	l.largeArgs = args
	return l.Grow(&l.logging, size-long)
}

// Journal records args in place of the running command, for one that would not
// replay to the same state as it was sent. It may be called several times, or
// with no arguments to record nothing.
func (tx *Tx) Journal(args ...[]byte) {
	tx.rewrote = true
	if len(args) > 0 {
		tx.recordFor(tx.audience, args)
	}
}

// Atomically runs commands whose writes must be replayed all or not at all.
func (tx *Tx) Atomically(commands func()) {
	if tx.atomic != notAtomic {
		commands()
		return
	}
	tx.atomic = atomicEmpty
	commands()
	tx.endAtomic() // not deferred: after a panic, HalfDone must still tell
}

func (tx *Tx) endAtomic() {
	if tx.atomic == atomicOpen {
		tx.batch.Add(tx.DB, []byte("EXEC"))
	}
	tx.atomic, tx.changedAtomically = notAtomic, false
}

// record journals a change that is not the running command's own.
func (tx *Tx) record(args ...[]byte) { tx.recordFor(journal.Everyone, args) }

func (tx *Tx) recordFor(audience journal.Audience, args [][]byte) {
	if !tx.Journaling() {
		return
	}
	tx.beginAtomic()
	switch tx.recorded = tx.recorded || audience != journal.ReplicasOnly; {
	case tx.largeArgs == nil && audience == journal.Everyone:
		tx.batch.Add(tx.DB, args...)
	case tx.atomic == notAtomic:
		tx.batch.AddFor(audience, tx.DB, args, tx.largeArgs)
	default: // a queue or a script lets go of its arguments sooner
		tx.batch.AddFor(audience, tx.DB, args, nil)
	}
	if size := tx.batch.Copied(); size >= memory.SmallAllocation {
		tx.logging.Cover(size)
	}
}

func (tx *Tx) beginAtomic() {
	if tx.atomic == atomicEmpty {
		tx.batch.Add(tx.DB, []byte("MULTI"))
		tx.atomic = atomicOpen
	}
}

// Relay sends replicas a command that the log does not get, in order with the writes.
func (tx *Tx) Relay(args ...[]byte) {
	if tx.store.Backlog.Leading() {
		tx.recordFor(journal.ReplicasOnly, args)
	}
}

// Restate runs a handler whose write only the log gets. If it changes anything, restate must Relay
// something with the same effect. Should that fail, replicas take a full copy instead.
func (tx *Tx) Restate(handler, restate func() error) error {
	tx.audience = journal.LogOnly
	err := handler()
	if tx.changed && restate() != nil {
		tx.store.Backlog.Skip()
	}
	return err
}

// commit appends the batch to the log's journal first, so that whoever flushes that has
// written all that the backlog held before.
func (tx *Tx) commit() {
	if tx.recorded && tx.store.Journal != nil { // a message alone holds no shard
		j := tx.store.Journal
		if j.Append(&tx.batch); tx.batch.Large() || j.Unwritten() > maxUnwritten {
			tx.unwritten = j
		}
	}
	if tx.store.Backlog.Leading() && !tx.batch.Empty() {
		tx.store.Backlog.Append(&tx.batch)
	}
	tx.batch.Reset()
	tx.recorded = false
}

// writeOut follows a commit that the journal should not keep in memory, once no shard is held.
// If the disk fails, the client hears of it when its replies are due.
func (tx *Tx) writeOut() {
	j := tx.unwritten
	for tx.unwritten = nil; j.Flush() != nil; time.Sleep(memory.RetryInterval) {
		if j.CopyBorrowed(func(size int) error { return tx.store.Budget.Ask(memory.Work, int64(size)) }) == nil {
			return
		}
	}
}

// HalfDone reports whether the running command or transaction has changed anything.
func (l *Locker) HalfDone() bool { return l.changed || l.changedAtomically }

// Abandon gives up a change that cannot be finished. Nothing since Lock is journalled, so the log
// stays as it was, and the store is Damaged until its data has been replaced.
func (l *Locker) Abandon() {
	l.store.damaged.Store(true)
	l.abandoned = true
}

// Damaged reports whether the data holds half of a change, so must be neither served nor saved.
func (s *Store) Damaged() bool { return s.damaged.Load() }
