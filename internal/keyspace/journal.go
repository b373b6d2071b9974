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

// Relay sends replicas a command that changes no data, in order with the writes.
func (tx *Tx) Relay(args ...[]byte) {
	if tx.store.Backlog.Leading() {
		tx.beginAtomic()
		tx.batch.AddMessage(tx.DB, args...)
	}
}

// Unjournalled runs a handler and drops whatever form it gives Journal. It reports whether
// it changed anything, which the caller must then journal.
func (tx *Tx) Unjournalled(handler func() error) (changed bool, err error) {
	tx.muted = true
	defer func() { tx.muted = false }()
	err = handler()
	return tx.changed, err
}

// commit appends the batch to the log's journal first, so that whoever flushes that has
// written all that the backlog held before.
func (tx *Tx) commit() {
	if tx.recorded && tx.store.Journal != nil { // a message alone holds no shard
		tx.store.Journal.Append(&tx.batch)
	}
	if tx.store.Backlog.Leading() && !tx.batch.Empty() {
		tx.store.Backlog.Append(&tx.batch)
	}
	tx.batch.Reset()
	tx.recorded = false
}
