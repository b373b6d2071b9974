package keyspace

import (
	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Locker is one goroutine's access to a Store. Between Lock and Unlock it runs any number of
// commands, each between Begin and End. Their handlers see only its Tx.
type Locker struct{ Tx }

// NewLocker returns a Locker in database 0 that holds no shard.
func (s *Store) NewLocker() *Locker {
	l := &Locker{Tx{store: s, logging: s.Budget.NewBuffer(memory.Work), work: s.Budget.NewBuffer(memory.Work)}}
	l.locker = l
	return l
}

// Begin starts a command. If Find has looked up its first key, it need not be looked up again.
func (l *Locker) Begin(readOnly bool, first *Lookup) {
	l.using, l.reading, l.touched, l.first = true, readOnly, 0, first
}

// Running reports whether a command is between Begin and End.
func (l *Locker) Running() bool { return l.using }

// End finishes a command, and journals its arguments if it changed something and did not call Journal.
func (l *Locker) End(args [][]byte) {
	if len(l.edits) > 0 {
		l.measureEdits()
		for i := range l.edits {
			invariants.Verify(l.edits[i].object)
			invariants.Verify(l.edits[i].table)
			l.edits[i].object = nil
		}
		l.edits = l.edits[:0]
	}
	if l.changed && !l.rewrote && l.Journaling() {
		l.recordFor(l.audience, args)
	}
	l.work.Clear()
	l.changedAtomically = l.atomic != notAtomic && l.HalfDone()
	l.using, l.reading, l.changed, l.rewrote = false, false, false, false
	l.first, l.largeArgs, l.audience = nil, nil, journal.Everyone
}

// ReadClock lets Now move on, between commands that share their locks.
func (l *Locker) ReadClock() { l.now = 0 }

// Load stores a key from a file, with no event and no journal entry, and reports whether it was new.
func (l *Locker) Load(key Key, item Item) bool {
	t := l.table(key)
	before := t.Len()
	l.put(key, item)
	l.End(nil)
	return t.Len() > before
}

// Probes are lookups that will soon be made. The zero value has none.
type Probes struct {
	probes [table.MaxProbes]table.Probe
	count  int
}

// Add adds the lookup of a key whose shard l holds.
func (p *Probes) Add(l *Locker, key Key) {
	if t := l.table(key); t.Len() > 0 {
		p.probes[p.count] = table.Probe{Table: t, Hash: key.hash}
		if p.count++; p.count == len(p.probes) {
			p.Load()
		}
	}
}

// Load starts loading what the lookups will read, and forgets them.
func (p *Probes) Load() {
	if p.count > 0 {
		table.Prefetch(p.probes[:p.count])
		p.count = 0
	}
}

// A Lookup is where a key was found ahead of its command. It holds until its table changes.
type Lookup struct {
	table   *table.Table
	version uint64
	key     Key
	entry   table.Entry
}

// Find fills in a Lookup, with no side effect and no regard for expiry. It returns the key's object, if it has one.
func (l *Locker) Find(key Key, into *Lookup) value.Object {
	t := l.table(key)
	*into = Lookup{t, t.Version(), key, t.Find(key.Name, key.hash)}
	if !into.entry.Exists() {
		return nil
	}
	return into.entry.Object()
}

// locate returns the entry of key, whether or not it has expired.
func (tx *Tx) locate(t *table.Table, key Key) table.Entry {
	if f := tx.first; f != nil && f.table == t && f.version == t.Version() && f.key.Is(key.Name) {
		return f.entry
	}
	return t.Find(key.Name, key.hash)
}
