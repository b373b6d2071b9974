package collection

import (
	"bytes"
	"unsafe"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A large collection keeps ids, the names that are long numbers, in a table of their
// own. There a key is the magnitude in eight bytes, with a ninth if it is negative.
type large struct {
	tables [2]table.Table
	kind   Kind
}

// The indexes of the tables.
const (
	texts = iota
	ids
)

const (
	idLen   = 8
	leastID = 100_000_000 // the first number with more than idLen digits
)

// A blob is a value too long to be packed in a table. It never changes.
type blob struct{ bytes []byte }

func (b *blob) Size() int { return cap(b.bytes) + int(unsafe.Sizeof(*b)) }

// Type returns nil, because no key holds a blob.
func (*blob) Type() *value.Type { return nil }

func (b *blob) Clone() value.Object { return b }
func (*blob) Release()              {}

// largeSetFor returns an empty set with room for the names. Had it to grow, names in the
// order of the table that they came from would crowd one end of it.
func largeSetFor(names []Name) *large {
	var keys, sizes [2]int
	for _, name := range names {
		which, key := locate(name, new(Digits))
		keys[which]++
		sizes[which] += table.RecordLen(key)
	}
	l := &large{kind: Set}
	for which := range l.tables {
		l.tables[which].Expect(keys[which], sizes[which])
	}
	return l
}

func (l *large) len() int { return l.tables[texts].Len() + l.tables[ids].Len() }

// locate returns the table and key of name. The key may lie in room.
func locate(name Name, room *Digits) (which int, key []byte) {
	if name.magnitude != 0 || len(name.text) > idLen {
		if magnitude, sign := name.number(); magnitude >= leastID {
			if key = le.AppendUint64(room[:0], magnitude); sign < 0 {
				key = append(key, '-')
			}
			return ids, key
		}
	}
	return texts, name.Bytes(room)
}

// nameOf undoes locate.
func nameOf(which int, key []byte) Name {
	if which == texts {
		return Text(key)
	}
	return Name{key[idLen:], le.Uint64(key)}
}

func (l *large) contents(e table.Entry) (value []byte, expiry int64) {
	if l.kind == Set {
		return nil, 0
	}
	if b, ok := e.Object().(*blob); ok {
		return b.bytes, e.Expiry()
	}
	return e.Bytes(), e.Expiry()
}

func (l *large) entry(which int, e table.Entry) Entry {
	value, expiry := l.contents(e)
	return Entry{nameOf(which, e.Key()), value, expiry}
}

func (l *large) find(name Name) (value []byte, expiry int64, found bool) {
	which, key := locate(name, new(Digits))
	e := l.tables[which].Find(key, table.Hash(key))
	if e.Exists() {
		value, expiry = l.contents(e)
	}
	return value, expiry, e.Exists()
}

func (l *large) put(e Entry) (added bool) {
	item := table.Item{Bytes: e.Value, Expiry: e.Expiry}
	if len(e.Value) > table.MaxInline {
		item.Bytes, item.Object = nil, &blob{bytes.Clone(e.Value)}
	}
	which, key := locate(e.Name, new(Digits))
	t, hash := &l.tables[which], table.Hash(key)
	before := t.Len()
	t.Put(key, hash, item)
	return t.Len() > before
}

func (l *large) remove(name Name) bool {
	which, key := locate(name, new(Digits))
	return l.tables[which].Delete(key, table.Hash(key))
}

func (l *large) all(yield func(Entry) bool) {
	for which := range l.tables {
		for e := range l.tables[which].All {
			if !yield(l.entry(which, e)) {
				return
			}
		}
	}
}

// scan's cursor is a table and a position in it.
func (l *large) scan(cursor uint64, count int, visit func(Entry)) uint64 {
	for which := cursor >> 32; which < uint64(len(l.tables)); which = cursor >> 32 {
		t := &l.tables[which]
		if count <= 0 && t.Len() > 0 {
			return cursor
		}
		position := t.Scan(uint32(cursor), count, func(e table.Entry) {
			count--
			visit(l.entry(int(which), e))
		})
		if position == 0 {
			which++
		}
		cursor = which<<32 | uint64(position)
	}
	return 0
}
