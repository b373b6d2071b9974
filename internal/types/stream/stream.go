// Package stream is Redis's stream: a log of entries in the order of their IDs, and the consumer
// groups that read it.
//
// Entries are packed in nodes that end where Redis's listpacks would, so approximate trimming
// removes as many entries as it does in Redis, and a file holds the same listpacks. Nodes, groups,
// pending entries and producers are each held in a sorted index. A clone shares everything, and a
// writer copies only the directories, pages and nodes on its way to what it changes.
package stream

import (
	"iter"
	"unsafe"

	"github.com/bitloom/bitloom/internal/types/value"
)

// MaxEntrySize is the most bytes in the names and values of one entry.
const MaxEntrySize = 1 << 30

// A Stream holds copies of what it is given.
type Stream struct {
	// LastID is the greatest ID that has been used, and MaxDeletedID the greatest that Delete has removed.
	LastID, MaxDeletedID ID
	// Added counts the entries that the stream has ever had.
	Added int64

	ledger
	nodes   index[ID, node]
	length  int
	firstID ID
	groups  index[name, Group]
	dedup   dedup
}

// New returns an empty stream.
func New(window Window) *Stream { return &Stream{dedup: dedup{window: window}} }

// Len returns the number of entries.
func (s *Stream) Len() int { return s.length }

// Nodes returns the number of nodes, and of the pages that index them.
func (s *Stream) Nodes() (nodes, pages int) { return s.nodes.count, len(s.nodes.pages.items) }

// FirstID returns the ID of the first entry, or the zero ID.
func (s *Stream) FirstID() ID { return s.firstID }

// TopID returns the ID of the last entry, or the zero ID.
func (s *Stream) TopID() ID {
	for e := range s.Backward(Everything) {
		return e.ID
	}
	return ID{}
}

// firstIn returns the ID of the first entry in a range, or the zero ID.
func (s *Stream) firstIn(r Range) ID {
	for e := range s.Forward(r) {
		return e.ID
	}
	return ID{}
}

// NodeLimits say when a node is full. Zero Entries are no limit.
type NodeLimits struct{ Bytes, Entries int }

// EntrySize returns the bytes in pairs of a name and a value.
func EntrySize(pairs [][]byte) int { return roomFor(pairs) - maxElementHeader*len(pairs) }

// Growth bounds what Add allocates for an entry, which may have to move the last node.
func (s *Stream) Growth(pairs [][]byte, limits NodeLimits) int {
	size := 2 * roomFor(pairs)
	if last := s.nodes.at(s.nodes.last()); last != nil && len(last.value.data.items) < limits.Bytes {
		if data := last.value.data.items; len(data)+size > cap(data) {
			size += 2 * len(data)
		}
	}
	return size
}

// Add appends an entry of pairs of a name and a value. Its ID must be greater than LastID.
func (s *Stream) Add(id ID, pairs [][]byte, limits NodeLimits) {
	var n *node
	var next node
	if s.nodes.count > 0 {
		n = s.nodes.editAt(&s.ledger, s.nodes.last())
		// XSETID can move LastID back before entries that have been trimmed, and a node's IDs must rise.
		if !n.lastID().Before(id) {
			n = s.dropTombstones(id)
		}
	}
	if n != nil && (n.listpackSize()+EntrySize(pairs) >= limits.Bytes || limits.Entries > 0 && n.len() >= limits.Entries) {
		n, next = nil, n.close(&s.ledger)
	}
	if n == nil {
		next.base = id
		n = s.nodes.insert(&s.ledger, id, next)
		n.shareNames(&s.ledger, pairs)
	}
	n.add(&s.ledger, id, pairs)
	if s.length++; s.length == 1 {
		s.firstID = id
	}
	s.LastID = id
	s.Added = OneMore(s.Added)
}

// dropTombstones forgets the deleted entries from id on, which are the last, and returns the last node or nil.
func (s *Stream) dropTombstones(id ID) *node {
	for s.nodes.count > 0 {
		n := s.nodes.editAt(&s.ledger, s.nodes.last())
		if kept := n.search(id); kept > 0 {
			n.truncate(&s.ledger, kept)
			return n
		}
		s.removeNode(s.nodes.last())
	}
	return nil
}

// find returns the place of an entry that has not been deleted.
func (s *Stream) find(id ID) (p position, i int, found bool) {
	p = s.nodes.floor(id)
	if it := s.nodes.at(p); it != nil {
		n := &it.value
		i = n.search(id)
		return p, i, i < n.len() && n.id(i) == id && !n.isDeleted(i)
	}
	return p, 0, false
}

// Get returns the entry with the given ID.
func (s *Stream) Get(id ID) (e Entry, found bool) {
	if p, i, found := s.find(id); found {
		return s.nodes.at(p).value.entry(i), true
	}
	return Entry{ID: id}, false
}

// Has reports whether there is an entry with the given ID.
func (s *Stream) Has(id ID) bool {
	_, _, found := s.find(id)
	return found
}

// Forward yields the entries of a range, from the first.
func (s *Stream) Forward(r Range) iter.Seq[Entry] {
	return func(yield func(Entry) bool) { s.forward(r, yield) }
}

func (s *Stream) forward(r Range, yield func(Entry) bool) {
	p, i := s.nodes.floor(r.First), 0
	if it := s.nodes.at(p); it != nil {
		i = it.value.search(r.First)
	} else {
		p = position{}
	}
	for ; s.nodes.at(p) != nil; p, i = s.nodes.next(p), 0 {
		for n := &s.nodes.at(p).value; i < n.len(); i++ {
			if n.isDeleted(i) {
				continue
			}
			if e := n.entry(i); r.Last.Before(e.ID) || !yield(e) {
				return
			}
		}
	}
}

// Backward yields the entries of a range, from the last.
func (s *Stream) Backward(r Range) iter.Seq[Entry] {
	return func(yield func(Entry) bool) { s.backward(r, yield) }
}

func (s *Stream) backward(r Range, yield func(Entry) bool) {
	for p := s.nodes.floor(r.Last); s.nodes.at(p) != nil; p = s.nodes.previous(p) {
		n := &s.nodes.at(p).value
		i := n.len() - 1
		if r.Last.Before(n.lastID()) {
			i = n.search(After(r.Last).First) - 1
		}
		for ; i >= 0; i-- {
			if n.isDeleted(i) {
				continue
			}
			if e := n.entry(i); e.ID.Before(r.First) || !yield(e) {
				return
			}
		}
	}
}

// Count returns the number of entries in a range, or most if there are more.
func (s *Stream) Count(r Range, most int) (count int) {
	for range s.Forward(r) {
		if count++; count >= most {
			return most
		}
	}
	return count
}

// Delete removes an entry, and reports whether there was one. It may stay pending in groups.
func (s *Stream) Delete(id ID) bool {
	p, i, found := s.find(id)
	if !found {
		return false
	}
	if s.nodes.at(p).value.live == 1 {
		s.removeNode(p)
	} else {
		s.nodes.editAt(&s.ledger, p).delete(&s.ledger, i)
		s.length--
	}
	if id == s.firstID {
		s.firstID = s.firstIn(After(id))
	}
	if s.MaxDeletedID.Before(id) {
		s.MaxDeletedID = id
	}
	return true
}

// removeNode returns the new position of the node that followed.
func (s *Stream) removeNode(p position) position {
	n := &s.nodes.at(p).value
	s.length -= int(n.live)
	s.bytes -= n.size()
	return s.nodes.removeAt(&s.ledger, p)
}

// Size implements value.Object.
func (s *Stream) Size() int { return int(unsafe.Sizeof(*s)) + s.bytes }

// Clone implements value.Object.
func (s *Stream) Clone() value.Object {
	clone := *s
	clone.owner = s.owner.Fork()
	return &clone
}

// Release implements value.Object.
func (s *Stream) Release() {
	s.owner.Leave()
	*s = Stream{}
}
