// Package table is a hash table for very many small keys.
//
// The usual key is twenty bytes with four bytes of value, so a pointer or a slice
// header each would double its cost. Keys and short values are instead packed
// into byte arenas, which the garbage collector does not scan, and found through
// slots of three bytes.
//
// The table grows by extendible hashing: a directory maps the first bits of a hash
// to a segment of at most 32 KiB, and a full segment splits in two. Nothing is ever
// rehashed but one segment, so growth has no pause. Keys lie in the order of their
// hashes, so a scan's cursor is just a hash and survives every split and merge.
// A clone copies only the directory; a writer then copies each segment, and clones
// each object, before it first changes it.
//
// A Table is not safe for concurrent use, but a clone may be read while the
// original changes.
package table

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// seed is secret, so that nobody can choose keys that collide.
var seed = maphash.MakeSeed()

// SpareBits are the bits of a hash that a Table ignores, so its user may keep something there.
const SpareBits = 0x3fff_ff00

// Hash returns the hash that a Table's methods take with key.
func Hash(key []byte) uint64 { return maphash.Bytes(seed, key) }

// A Table maps keys to Items. The zero value is empty.
type Table struct {
	// ReusesArenas spares the collector where keys come and go, but an Entry's Key and Bytes
	// are then valid only until the table next changes, and must not be handed back to Put.
	ReusesArenas bool

	depth     uint8
	dropped   uint32
	directory []*segment
	count     int
	size      int
	version   uint64 // changes whenever an Entry may have moved, come or gone
	owner     cow.Owner
	due       int64 // no expiry or upkeep comes earlier
	expiring  int
	deadlines int64 // the sum of the expiries, in DeadlineUnits
	inParts   int
	sweep     uint64  // the hash at which Overdue resumes
	atDepth   []int32 // how many segments have each depth
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Expiring returns the number of keys that have an expiry.
func (t *Table) Expiring() int { return t.expiring }

// DeadlineUnit is coarse enough that a sum of billions of expiries fits an integer.
const DeadlineUnit = 1 << 10

func inUnits(expiry int64) int64 { return min(expiry/DeadlineUnit, math.MaxUint32) }

// Deadlines returns the sum of the keys' expiries, in DeadlineUnits. One after the year 2109 counts as then.
func (t *Table) Deadlines() int64 { return t.deadlines }

// Size returns the memory that the table and its objects hold. It does not count the
// kibibyte that an emptied table may keep for its next key, until ClearIfEmpty.
func (t *Table) Size() int {
	if t.count == 0 {
		return 0
	}
	return t.size
}

// ClearIfEmpty frees what an emptied table has kept.
func (t *Table) ClearIfEmpty() {
	if t.count == 0 && t.directory != nil {
		t.Clear()
	}
}

// Find returns the entry of key, for reading.
func (t *Table) Find(key []byte, hash uint64) Entry {
	if t.count == 0 {
		return Entry{}
	}
	s := t.segmentOf(hash)
	if g, slot := s.find(key, hash); g != nil {
		return s.entry(g, slot)
	}
	return Entry{}
}

// Shared reports whether a clone may see any of the table. If not, Edit changes nothing.
func (t *Table) Shared() bool { return !t.owner.Alone() }

// Edit returns e, the entry of hash, in a form whose Bytes or Object may be changed
// in place. Report a change in the Object's size to Resized before it is removed.
func (t *Table) Edit(e Entry, hash uint64) Entry {
	if !t.owner.Owns(e.segment.stamp) {
		e.segment = t.own(hash)
	}
	if r := e.record(); r.hasObject() && !t.ownsObject(r.index()) {
		cow.Copying()
		t.Swap(e, e.Object().Clone())
		r.index().set(r.index().place(), false)
	}
	return e
}

// Version changes whenever the result of an earlier Find may no longer be right.
func (t *Table) Version() uint64 { return t.version }

// Dropped changes whenever the table lets go of an Object.
func (t *Table) Dropped() uint32 { return t.dropped }

// Exchange swaps the contents of two tables.
func Exchange(a, b *Table) {
	version := max(a.version, b.version) + 1
	*a, *b = *b, *a
	a.version, b.version = version, version
}

// ChangeExpiry replaces the expiry of e, the entry of hash, if there is room in its record, and reports whether there was.
func (t *Table) ChangeExpiry(e Entry, hash uint64, expiry int64) bool {
	if e.record().expiryWidth() != shortExpiry || expiry == 0 || expiry>>(8*shortExpiry) != 0 {
		return false
	}
	t.deadlines += inUnits(expiry) - inUnits(e.Expiry())
	e.segment = t.own(hash)
	field := e.record()[e.record().expiryAt():]
	le.PutUint32(field, uint32(expiry))
	le.PutUint16(field[4:], uint16(expiry>>32))
	t.wakeBy(e.segment, expiry)
	return true
}

// Resized records that an object grew by delta bytes.
func (t *Table) Resized(delta int) { t.size += delta }

// Put makes key hold item, and returns its entry. It copies key and item.Bytes, and
// releases the object that key held, unless that is item's.
func (t *Table) Put(key []byte, hash uint64, item Item) Entry {
	header, length := layout(key, &item)
	object := parcel{object: item.Object}
	if t.count > 0 {
		s := t.own(hash)
		if g, slot := s.find(key, hash); g != nil {
			e := s.entry(g, slot)
			r := e.record()
			if r.len() == length && !r.hasObject() && item.Object == nil {
				t.forgetExpiry(r)
				t.fill(e, header, &item)
				return e
			}
			if item.Object != nil && item.Object == e.Object() {
				object = s.parcel(r.index())
			}
			t.remove(s, g, slot, item.Object)
		}
	}
	return t.insert(key, hash, &item, object)
}

func (t *Table) insert(key []byte, hash uint64, item *Item, object parcel) Entry {
	header, length := layout(key, item)
	s := t.roomFor(hash, length)
	e, boxes := Entry{s, len(s.arena)}, s.boxesSize()
	s.arena = s.arena[:e.at+length]
	s.link(hash, e.at)
	t.count++
	t.version++

	r := e.record()
	if r[2] = byte(len(key)); len(key) > maxKeyLen {
		r[2] = indexLen
		long := longKey(bytes.Clone(key))
		s.addBox(index(r[keyAt:]), parcel{object: long})
		t.size += long.Size()
	} else {
		copy(r[keyAt:], key)
	}
	t.fill(e, header, item)
	if item.Object != nil {
		s.addBox(r.index(), object)
		t.size += item.Object.Size()
		t.countDue(item.Object, 0, object.due)
		t.wakeBy(s, object.due)
	}
	t.size += s.boxesSize() - boxes
	return e
}

func (t *Table) fill(e Entry, header int, item *Item) {
	e.record().fill(header, item)
	if item.Expiry != 0 {
		t.expiring++
		t.deadlines += inUnits(item.Expiry)
		t.wakeBy(e.segment, item.Expiry)
	}
}

func (t *Table) forgetExpiry(r record) {
	if r.expiryWidth() != 0 {
		t.expiring--
		t.deadlines -= inUnits(r.expiry())
	}
}

// Delete removes key, releases its object, and reports whether it was there.
func (t *Table) Delete(key []byte, hash uint64) bool {
	if !t.Find(key, hash).Exists() {
		return false
	}
	s := t.own(hash)
	g, slot := s.find(key, hash)
	t.remove(s, g, slot, nil)
	t.shrink(hash)
	return true
}

func (t *Table) remove(s *segment, g *group, slot int, keep Object) {
	e := s.entry(g, slot)
	kept := keep != nil && keep == e.Object()
	e.eachBox(func(i index) {
		b := s.box(i)
		t.size -= b.object.Size()
		t.dropped++
		if !kept && t.ownsObject(i) {
			b.object.Release()
		}
		t.countDue(b.object, s.dueOf(i), 0)
		if *b = (box{}); i.place() == len(s.boxes)-1 {
			s.boxes = s.boxes[:i.place()]
		}
	})
	t.forgetExpiry(e.record())
	s.unlink(g, slot)
	t.count--
	t.version++
}

// Clone returns a copy that shares all segments and objects with t.
func (t *Table) Clone() Table {
	owner := t.owner.Fork()
	c := *t
	c.directory, c.atDepth, c.owner = slices.Clone(t.directory), slices.Clone(t.atDepth), owner
	return c
}

// Clear empties the table at once and leaves its memory to the garbage collector.
// Clearing a clone lets the original change in place again.
func (t *Table) Clear() {
	t.owner.Leave()
	*t = Table{ReusesArenas: t.ReusesArenas, version: t.version + 1}
}
