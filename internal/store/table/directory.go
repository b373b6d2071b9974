package table

import (
	"math/bits"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

func (t *Table) segmentOf(hash uint64) *segment { return t.directory[hash>>(64-t.depth)] }

// span returns the directory's entries for the segment of the given depth around hash.
func (t *Table) span(hash uint64, depth uint8) []*segment {
	width := 1 << (t.depth - depth)
	first := int(hash>>(64-t.depth)) &^ (width - 1)
	return t.directory[first : first+width]
}

// segments yields each segment once.
func (t *Table) segments(yield func(*segment) bool) {
	for i := 0; i < len(t.directory); {
		s := t.directory[i]
		i += 1 << (t.depth - s.depth)
		if !yield(s) {
			return
		}
	}
}

// replace puts fresh, which holds hash, in the place of the retired segments.
func (t *Table) replace(hash uint64, fresh *segment, retired ...*segment) {
	span := t.span(hash, fresh.depth)
	for i := range span {
		span[i] = fresh
	}
	t.size += fresh.size()
	t.version++
	t.atDepth[fresh.depth]++
	for _, s := range retired {
		t.size -= s.size()
		t.atDepth[s.depth]--
	}
}

// setDepth doubles or halves the directory.
func (t *Table) setDepth(depth uint8) {
	directory := make([]*segment, 1<<depth)
	for i := range directory {
		directory[i] = t.directory[i<<t.depth>>depth]
	}
	t.size += (len(directory) - len(t.directory)) * pointerSize
	t.directory, t.depth = directory, depth
	t.atDepth = append(t.atDepth, 0)[:depth+1]
}

// own returns the segment of hash, copied first if a clone can see it.
func (t *Table) own(hash uint64) *segment {
	s := t.segmentOf(hash)
	if !t.owner.Owns(s.stamp) {
		cow.Copying()
		shared := s
		s = shared.clone(t.owner.Stamp())
		t.replace(hash, s, shared)
	}
	return s
}

// start gives an empty table its segments, each with room for so many keys and bytes.
func (t *Table) start(depth uint8, keys, recordBytes int) {
	t.directory, t.atDepth, t.depth = make([]*segment, 1<<depth), make([]int32, depth+1), depth
	t.size, t.due = len(t.directory)*pointerSize, never
	for i := range uint64(len(t.directory)) {
		t.replace(i<<(64-depth), newSegment(depth, keys, recordBytes, t.owner.Stamp()))
	}
}

// Expect spares an empty table its growth, if it is about to be given so many keys,
// whose RecordLens add up to bytes.
func (t *Table) Expect(keys, bytes int) {
	if t.directory == nil && keys > 0 {
		depth := uint8(bits.Len(uint(bytes / (splitAt - splitAt/8))))
		t.start(depth, keys>>depth, bytes>>depth)
	}
}

// roomFor returns the segment of hash once it can take a record of the given length.
func (t *Table) roomFor(hash uint64, length int) *segment {
	if t.directory == nil {
		t.start(0, 0, length)
	}
	for {
		s := t.own(hash)
		switch fits := len(s.arena)+length <= min(cap(s.arena), maxArena); {
		case fits && s.hasFreeSlot():
			return s
		case s.recordBytes()+length > splitAt:
			t.split(hash, s)
		case !s.hasFreeSlot():
			t.rebuild(hash, s.depth, length, s)
		default:
			t.compact(s, length)
		}
	}
}

func (t *Table) compact(s *segment, extra int) {
	t.version++
	t.size -= s.size()
	s.compact(extra, t.ReusesArenas)
	t.size += s.size()
}

// rebuild replaces one segment, or two buddies, by one that fits their keys and extra bytes.
func (t *Table) rebuild(hash uint64, depth uint8, extra int, retired ...*segment) {
	keys, boxes := 0, 0
	for _, s := range retired {
		keys, boxes, extra = keys+int(s.count), boxes+s.liveBoxes(), extra+s.recordBytes()
	}
	fresh := newSegment(depth, keys, extra, t.owner.Stamp())
	fresh.boxes = newBoxes(boxes)
	for _, s := range retired {
		for e := range s.entries {
			fresh.adopt(e, Hash(e.Key()))
		}
	}
	t.replace(hash, fresh, retired...)
}

func (t *Table) split(hash uint64, s *segment) {
	if s.depth == t.depth {
		t.setDepth(t.depth + 1)
	}
	var (
		bit                      = 63 - s.depth
		hashes                   = make([]uint64, 0, 2048)
		keys, recordBytes, boxes [2]int
		halves                   [2]*segment
	)
	for e := range s.entries {
		h := Hash(e.Key())
		hashes = append(hashes, h)
		keys[h>>bit&1]++
		recordBytes[h>>bit&1] += e.record().len()
		e.eachBox(func(index) { boxes[h>>bit&1]++ })
	}
	for i := range halves {
		halves[i] = newSegment(s.depth+1, keys[i], recordBytes[i], t.owner.Stamp())
		halves[i].boxes = newBoxes(boxes[i])
	}
	for e := range s.entries {
		halves[hashes[0]>>bit&1].adopt(e, hashes[0])
		hashes = hashes[1:]
	}
	t.replace(hash&^(1<<bit), halves[0], s)
	t.replace(hash|1<<bit, halves[1])
}

// shrink gives back memory after a delete from the segment of hash.
func (t *Table) shrink(hash uint64) {
	s := t.segmentOf(hash)
	switch {
	case t.depth == 0 && s.size() <= 2*churnArena:
		return
	case t.count == 0:
		t.Clear()
		return
	}
	if s.recordBytes() < int(s.garbage) {
		t.rebuild(hash, s.depth, 0, s)
		s = t.segmentOf(hash)
	}
	for s.depth > 0 && s.recordBytes() < mergeAt {
		buddy := t.segmentOf(hash ^ 1<<(64-s.depth))
		if buddy.depth != s.depth || s.recordBytes()+buddy.recordBytes() >= mergeAt {
			return
		}
		t.rebuild(hash, s.depth-1, 0, s, buddy)
		if t.atDepth[t.depth] == 0 {
			t.setDepth(t.depth - 1)
		}
		s = t.segmentOf(hash)
	}
}
