package keyspace

import (
	"unsafe"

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

// Begin starts a command. It may be given the Lookup of its first key, and the Key that it will use for that.
func (l *Locker) Begin(readOnly bool, first *Lookup, keys []Key) {
	if l.using, l.reading, l.touched, l.first = true, readOnly, 0, first; first != nil {
		l.firstName = unsafe.SliceData(keys[0].Name)
	}
}

// Running reports whether a command is between Begin and End.
func (l *Locker) Running() bool { return l.using }

// End finishes a command, and journals its arguments if it changed something and did not call Journal.
func (l *Locker) End(args [][]byte) {
	if len(l.edits) > 0 {
		if l.measureEdits(); args != nil {
			l.pending.Edits++
		}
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
	l.first, l.firstName, l.largeArgs, l.audience = nil, nil, nil, journal.Everyone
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

// A Lookup remembers where a key was found, for as long as its table does not change. Prefetching
// and all the commands of a pipeline that use the key can share one.
type Lookup struct {
	Key     Key
	table   *table.Table
	version uint64
	entry   table.Entry
	object  value.Object
	listed  bool // in the Tx
}

// As returns the Key for another copy of the same name, which need not be hashed again.
func (f *Lookup) As(name []byte) Key { return Key{name, f.Key.hash} }

func (tx *Tx) refresh(f *Lookup, t *table.Table) {
	if f.table != t || f.version != t.Version() {
		if !f.listed {
			f.listed, tx.lookups = true, append(tx.lookups, f)
		}
		f.table, f.version = t, t.Version()
		f.entry, f.object = findIn(t, f.Key)
	}
}

// forgetLookupsIn keeps the Lookups of a table from holding on to a value that is being replaced.
func (tx *Tx) forgetLookupsIn(t *table.Table) {
	for _, f := range tx.lookups {
		if f.table == t {
			*f = Lookup{Key: f.Key, listed: true}
		}
	}
}

// ForgetLookups empties them all. Unlocking does so too.
func (l *Locker) ForgetLookups() {
	for i, f := range l.lookups {
		*f, l.lookups[i] = Lookup{Key: f.Key}, nil
	}
	l.lookups = l.lookups[:0]
}

func findIn(t *table.Table, key Key) (table.Entry, value.Object) {
	if e := t.Find(key.Name, key.hash); e.Exists() {
		return e, e.Object()
	}
	return table.Entry{}, nil
}

// Find returns the object of a key, if it has one, with no side effect and no regard for expiry.
func (l *Locker) Find(f *Lookup) value.Object {
	l.refresh(f, l.table(f.Key))
	return f.object
}

// locate returns what key holds, whether or not it has expired.
func (tx *Tx) locate(t *table.Table, key Key) (table.Entry, value.Object) {
	if f := tx.first; f != nil && tx.firstName == unsafe.SliceData(key.Name) && len(key.Name) == len(f.Key.Name) {
		tx.refresh(f, t)
		return f.entry, f.object
	}
	return findIn(t, key)
}
