package keyspace

type atomicState int

const (
	notAtomic atomicState = iota
	atomicEmpty
	atomicOpen // MULTI has been journalled
)

// Journaling reports whether anything reads the journal.
func (tx *Tx) Journaling() bool { return tx.store.Journal != nil || tx.store.Backlog.Leading() }

// Unlogged returns the bytes of writes that are on their way to the log or to replicas.
// The budget does not count them.
func (tx *Tx) Unlogged() int64 {
	if tx.store.Journal == nil {
		return int64(tx.batch.Len())
	}
	return int64(tx.batch.Len()) + tx.store.Journal.Unwritten()
}

// Journal records args in place of the running command, for one that would not
// replay to the same state as it was sent. It may be called several times, or
// with no arguments to record nothing.
func (tx *Tx) Journal(args ...[]byte) {
	tx.rewrote = true
	if len(args) > 0 && !tx.muted {
		tx.record(args...)
	}
}

// Atomically runs commands whose writes must be replayed all or not at all.
func (tx *Tx) Atomically(commands func()) {
	if tx.atomic == notAtomic {
		tx.atomic = atomicEmpty
		defer tx.endAtomic()
	}
	commands()
}

func (tx *Tx) endAtomic() {
	if tx.atomic == atomicOpen {
		tx.batch.Add(tx.DB, []byte("EXEC"))
	}
	tx.atomic = notAtomic
}

func (tx *Tx) record(args ...[]byte) {
	if !tx.Journaling() {
		return
	}
	tx.beginAtomic()
	tx.batch.Add(tx.DB, args...)
	tx.recorded = true
}

func (tx *Tx) beginAtomic() {
	if tx.atomic == atomicEmpty {
		tx.batch.Add(tx.DB, []byte("MULTI"))
		tx.atomic = atomicOpen
	}
}
