package table

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

const (
	// maxArena is the allocator's largest size class, and well within a slot's offset.
	maxArena = 32 << 10
	splitAt  = 30 << 10
	mergeAt  = splitAt / 4
	// churnArena is what a small table keeps for keys that come and go, as queues and locks do.
	churnArena = 512
	// A rebuilt segment has five keys a group; one with seven is rebuilt.
	freshLoad = 5
	fullLoad  = 7

	never = math.MaxInt64
)

// A segment holds the keys whose hashes share their first depth bits.
type segment struct {
	groups  []group
	arena   []byte
	depth   uint8
	count   uint16
	deleted uint16 // slots
	garbage uint16 // arena bytes
	stamp   cow.Stamp
	boxes   []box
	due     int64   // no expiry or upkeep here comes earlier
	dues    []int64 // by the places of boxes; those beyond its end are zero
	_       [8]byte // to two whole cache lines, of which a lookup needs the first
}

func newSegment(depth uint8, keys, recordBytes int, stamp cow.Stamp) *segment {
	groups := slices.Grow([]group(nil), keys/freshLoad+1)
	return &segment{groups: groups[:cap(groups)], arena: newArena(recordBytes), depth: depth, stamp: stamp, due: never}
}

// newArena leaves room to grow, which the allocator rounds up to about an eighth.
func newArena(recordBytes int) []byte { return slices.Grow([]byte(nil), recordBytes+recordBytes/16) }

func (s *segment) size() int {
	return int(unsafe.Sizeof(*s)) + len(s.groups)*int(unsafe.Sizeof(group{})) + cap(s.arena) + s.boxesSize()
}

func (s *segment) recordBytes() int { return len(s.arena) - int(s.garbage) }

func (s *segment) hasFreeSlot() bool { return int(s.count+s.deleted) < len(s.groups)*fullLoad }

// home returns the group where the probe for hash starts. It keeps the order of
// hashes, which lets Scan stop and resume inside a segment.
func (s *segment) home(hash uint64) int {
	home, _ := bits.Mul64(hash&^SpareBits<<(s.depth%64), uint64(len(s.groups)))
	return int(home)
}

// nextHash returns the first hash of the segment after s, which holds hash.
func (s *segment) nextHash(hash uint64) uint64 { return (hash | (1<<(64-s.depth) - 1)) + 1 }

func (s *segment) after(group int) int {
	if group+1 == len(s.groups) {
		return 0
	}
	return group + 1
}

// find returns the slot of key, or a nil group.
func (s *segment) find(key []byte, hash uint64) (*group, int) {
	for i := s.home(hash); ; i = s.after(i) {
		g := &s.groups[i]
		for slots := g.matching(tagOf(hash)); slots != 0; slots = slots.rest() {
			slot := slots.first()
			r := s.entry(g, slot).record()
			stored := r[keyAt:r.payloadAt()] // Entry.Key is too large to be inlined
			if r.hasLongKey() {
				stored = s.entry(g, slot).Key()
			}
			if bytes.Equal(stored, key) {
				return g, slot
			}
		}
		if g.endsProbe() {
			return nil, 0
		}
	}
}

func (s *segment) entry(g *group, slot int) Entry { return Entry{s, int(g.offsets[slot])} }

func (s *segment) entries(yield func(Entry) bool) {
	for i := range s.groups {
		g := &s.groups[i]
		for slots := g.used(); slots != 0; slots = slots.rest() {
			if !yield(s.entry(g, slots.first())) {
				return
			}
		}
	}
}

// link gives the record at the offset a slot.
func (s *segment) link(hash uint64, at int) {
	i := s.home(hash)
	for s.groups[i].free() == 0 {
		i = s.after(i)
	}
	g := &s.groups[i]
	slot := g.free().first()
	if g.tag(slot) == deletedTag {
		s.deleted--
	}
	g.setTag(slot, tagOf(hash))
	g.offsets[slot] = uint16(at)
	s.count++
}

// unlink frees a slot and turns its record into garbage.
func (s *segment) unlink(g *group, slot int) {
	s.garbage += uint16(s.entry(g, slot).record().len())
	s.count--
	if g.endsProbe() {
		g.setTag(slot, emptyTag)
	} else {
		g.setTag(slot, deletedTag)
		s.deleted++
	}
}

// copyRecord appends another segment's record, with its boxes, and returns its offset.
func (s *segment) copyRecord(from Entry) int {
	r, at := from.record(), len(s.arena)
	s.arena = append(s.arena, r[:r.len()]...)
	if len(from.segment.boxes) > 0 {
		Entry{s, at}.eachBox(func(i index) {
			p := from.segment.parcel(i)
			p.shared = p.shared || from.segment.stamp != s.stamp
			s.addBox(i, p)
		})
	}
	return at
}

func (s *segment) adopt(from Entry, hash uint64) {
	s.link(hash, s.copyRecord(from))
	s.due = min(s.due, from.segment.due)
}

var spareArenas scratch.Pool[[maxArena]byte]

// compact moves the live records to a new arena with room for extra bytes. Where garbage has
// filled one that may be reused, they stay in it, once it has the room to make that rare.
func (s *segment) compact(extra int, reuse bool) {
	old := *s
	if old.garbage == 0 {
		s.arena = append(newArena(len(old.arena)+extra), old.arena...)
		return
	}
	need := max(old.recordBytes()+extra, churnArena-churnArena/8)
	switch {
	case !reuse:
		s.arena = newArena(need)
	case cap(s.arena) < min(need+need/8, maxArena) || cap(s.arena) > 2*need:
		s.arena = slices.Grow([]byte(nil), min(need+need/4, maxArena))
	default:
		spare := spareArenas.Get()
		defer spareArenas.Put(spare)
		defer invariants.Poison(spare[:])
		old.arena, s.arena = spare[:copy(spare[:], s.arena)], s.arena[:0]
		invariants.Poison(s.arena)
	}
	s.boxes, s.dues, s.garbage = newBoxes(old.liveBoxes()), nil, 0
	for i := range s.groups {
		g := &s.groups[i]
		for slots := g.used(); slots != 0; slots = slots.rest() {
			slot := slots.first()
			g.offsets[slot] = uint16(s.copyRecord(old.entry(g, slot)))
		}
	}
}

func (s *segment) clone(stamp cow.Stamp) *segment {
	c := *s
	c.groups, c.arena, c.boxes, c.stamp = slices.Clone(s.groups), slices.Clone(s.arena), slices.Clone(s.boxes), stamp
	c.dues = slices.Clone(s.dues)
	c.shareObjects()
	return &c
}
