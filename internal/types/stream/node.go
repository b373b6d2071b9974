package stream

import (
	"bytes"
	"sort"
)

// The flags of an entry.
const (
	deleted     = 1
	sharesNames = 2
)

// listpackFrame is the bytes of a listpack that are no element: its size, its count and its end mark.
const listpackFrame = 4 + 2 + 1

// A node is a run of entries. Its data is all elements:
//
//	data   the number of shared names, the names, entries
//	entry  flags, the two parts of its ID less those of base, and then either
//	       a value for each shared name, or the number of fields and each name and value
//
// A deleted entry is only flagged. The node goes when it has no other.
type node struct {
	base   ID
	data   part[byte]
	starts part[uint32] // of the entries in data
	live   int32
	packed int32 // the bytes that the data, and the count after each entry, take in a listpack
}

func (n *node) len() int             { return len(n.starts.items) }
func (n *node) size() int            { return sizeOf(n.data.items) + sizeOf(n.starts.items) }
func (n *node) isDeleted(i int) bool { return n.data.items[n.starts.items[i]]&deleted != 0 }

// listpackSize returns the size of the node in Redis, where it decides when the next one starts.
func (n *node) listpackSize() int {
	return listpackFrame + packedIntSize(int(n.live)) + packedIntSize(n.len()-int(n.live)) + int(n.packed)
}

// header returns the ID of an entry, and the data from its fields on.
func (n *node) header(i int) (id ID, rest []byte) {
	millis, rest := cutInt(n.data.items[n.starts.items[i]+1:])
	seq, rest := cutInt(rest)
	return ID{n.base.Millis + uint64(millis), n.base.Seq + uint64(seq)}, rest
}

func (n *node) id(i int) ID {
	id, _ := n.header(i)
	return id
}

func (n *node) lastID() ID { return n.id(n.len() - 1) }

// search returns the first entry, deleted or not, whose ID is not less than id.
func (n *node) search(id ID) int {
	return sort.Search(n.len(), func(i int) bool { return !n.id(i).Before(id) })
}

func (n *node) entry(i int) (e Entry) {
	var fields int64
	if e.ID, e.rest = n.header(i); n.data.items[n.starts.items[i]]&sharesNames != 0 {
		fields, e.names = cutInt(n.data.items)
	} else {
		fields, e.rest = cutInt(e.rest)
	}
	e.Fields = int(fields)
	return e
}

// An Entry is read once, field by field. It is valid until its stream's entries next change.
type Entry struct {
	ID ID
	// Fields is the number of pairs of a name and a value.
	Fields      int
	names, rest []byte
}

// Name returns the name of the next field. Value must follow.
func (e *Entry) Name(room *Digits) (text []byte) {
	if e.names == nil {
		return e.Value(room)
	}
	text, e.names = cutText(e.names, room)
	return text
}

// Value returns the value of the field.
func (e *Entry) Value(room *Digits) (text []byte) {
	text, e.rest = cutText(e.rest, room)
	return text
}

// beginEntry makes room for an entry of up to size bytes, and starts it with the ID.
func (n *node) beginEntry(l *ledger, flags byte, id ID, size int) []byte {
	n.data.grow(l, 1+3*maxIntElement+size)
	n.starts.insert(l, n.len(), uint32(len(n.data.items)))
	if flags&deleted == 0 {
		n.live++
	}
	return appendInt(appendInt(append(n.data.items, flags), int64(id.Millis-n.base.Millis)), int64(id.Seq-n.base.Seq))
}

// extend takes the data after the shared names or an entry have been appended to it. In a listpack
// an entry is followed by the number of its elements, and the names by a zero.
func (n *node) extend(data []byte) {
	size, count := packedSize(data[len(n.data.items):])
	if n.len() == 0 {
		count = 0
	}
	n.data.items = data
	n.packed += int32(size + packedIntSize(count))
}

// roomFor bounds the size of texts as elements.
func roomFor(texts [][]byte) (size int) {
	for _, text := range texts {
		size += maxElementHeader + len(text)
	}
	return size
}

// shareNames starts an empty node with the names among pairs of a name and a value.
func (n *node) shareNames(l *ledger, pairs [][]byte) {
	size := maxIntElement
	for i := 0; i < len(pairs); i += 2 {
		size += maxElementHeader + len(pairs[i])
	}
	n.data.grow(l, size)
	data := appendInt(n.data.items, int64(len(pairs)/2))
	for i := 0; i < len(pairs); i += 2 {
		data = appendText(data, pairs[i])
	}
	n.extend(data)
}

func (n *node) hasNames(pairs [][]byte) bool {
	var room Digits
	count, names := cutInt(n.data.items)
	if int(count) != len(pairs)/2 {
		return false
	}
	for i := 0; i < len(pairs); i += 2 {
		var name []byte
		if name, names = cutText(names, &room); !bytes.Equal(name, pairs[i]) {
			return false
		}
	}
	return true
}

func (n *node) add(l *ledger, id ID, pairs [][]byte) {
	var data []byte
	if n.hasNames(pairs) {
		data = n.beginEntry(l, sharesNames, id, roomFor(pairs))
		for i := 1; i < len(pairs); i += 2 {
			data = appendText(data, pairs[i])
		}
	} else {
		data = appendInt(n.beginEntry(l, 0, id, roomFor(pairs)), int64(len(pairs)/2))
		for _, text := range pairs {
			data = appendText(data, text)
		}
	}
	n.extend(data)
}

func (n *node) delete(l *ledger, i int) {
	n.data.own(l)
	n.data.items[n.starts.items[i]] |= deleted
	n.live--
}

// tighten gives up the spare room of a part. It returns the old slice, emptied, if that is worth using again.
func tighten[T any](l *ledger, p *part[T]) (spare part[T]) {
	const mostReused = 16 << 10
	old := *p
	if cap(old.items)-len(old.items) <= len(old.items)/8 {
		return spare
	}
	if p.reallocate(l, len(p.items)); !l.owner.Owns(old.stamp) || sizeOf(old.items) > mostReused {
		return spare
	}
	l.bytes += sizeOf(old.items)
	return part[T]{old.items[:0], l.owner.Stamp()}
}

// close ends a node's growth, and returns an empty node that takes over its buffers.
func (n *node) close(l *ledger) node {
	return node{data: tighten(l, &n.data), starts: tighten(l, &n.starts)}
}

// truncate keeps only the first entries. The others must have been deleted.
func (n *node) truncate(l *ledger, kept int) {
	n.data.own(l)
	n.starts.own(l)
	for n.len() > kept {
		start := n.starts.items[n.len()-1]
		size, count := packedSize(n.data.items[start:])
		n.packed -= int32(size + packedIntSize(count))
		n.data.items, n.starts.items = n.data.items[:start], n.starts.items[:n.len()-1]
	}
}
