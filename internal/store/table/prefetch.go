package table

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A Probe is a lookup that is soon to be made.
type Probe struct {
	Table *Table
	Hash  uint64
}

// MaxProbes is about as many cache misses as a processor can have under way.
const MaxProbes = 32

// Prefetch loads what up to MaxProbes lookups in tables that are not empty will read. It
// goes a level at a time, so that their cache misses overlap instead of following one another.
func Prefetch(probes []Probe) {
	var (
		segments [MaxProbes]*segment
		groups   [MaxProbes]*group
		lines    [2 * MaxProbes]*byte
	)
	for i, p := range probes {
		segments[i] = p.Table.segmentOf(p.Hash)
		lines[i] = (*byte)(unsafe.Pointer(segments[i]))
	}
	simd.PrefetchAll(lines[:len(probes)])
	for i, p := range probes {
		groups[i] = &segments[i].groups[segments[i].home(p.Hash)]
		lines[2*i], lines[2*i+1] = groups[i].firstByte(), groups[i].lastByte()
	}
	simd.PrefetchAll(lines[:2*len(probes)])
	var boxed [MaxProbes]Entry
	n, withBoxes := 0, boxed[:0]
	for i, p := range probes {
		s, g := segments[i], groups[i]
		slots := g.matching(tagOf(p.Hash))
		if slots == 0 && !g.endsProbe() {
			g = &s.groups[s.after(s.home(p.Hash))]
			slots = g.matching(tagOf(p.Hash))
		}
		if slots != 0 {
			const usualLen = 32 // a record this long may straddle two cache lines
			at := int(g.offsets[slots.first()])
			lines[n], lines[n+1] = &s.arena[at], &s.arena[min(at+usualLen, len(s.arena))-1]
			if n += 2; len(s.boxes) > 0 {
				withBoxes = append(withBoxes, Entry{s, at})
			}
		}
	}
	simd.PrefetchAll(lines[:n])
	if len(withBoxes) > 0 {
		prefetchObjects(withBoxes)
	}
}

// prefetchObjects goes on from records to their boxes, and to the start of the objects.
func prefetchObjects(entries []Entry) {
	var lines [MaxProbes]*byte
	var room [MaxProbes]*box
	boxes := room[:0]
	for _, e := range entries {
		if r := e.record(); r.hasObject() {
			b := e.segment.box(r.index())
			lines[len(boxes)] = (*byte)(unsafe.Pointer(b))
			boxes = append(boxes, b)
		}
	}
	simd.PrefetchAll(lines[:len(boxes)])
	for i, b := range boxes {
		lines[i] = (*[2]*byte)(unsafe.Pointer(&b.object))[1] // an interface is a type and a pointer
	}
	simd.PrefetchAll(lines[:len(boxes)])
}

// PrefetchSlot starts loading the slot of one hash.
func (t *Table) PrefetchSlot(hash uint64) {
	if t.count > 0 {
		s := t.segmentOf(hash)
		g := &s.groups[s.home(hash)]
		simd.Prefetch(g.firstByte())
		simd.Prefetch(g.lastByte())
	}
}

// PrefetchLongKey follows Prefetch, and starts loading the rest of a key of the given length.
func (t *Table) PrefetchLongKey(length int, hash uint64) {
	if length < simd.CacheLine || length > maxKeyLen || t.count == 0 {
		return
	}
	s := t.segmentOf(hash)
	g := &s.groups[s.home(hash)]
	if slots := g.matching(tagOf(hash)); slots != 0 {
		record := s.arena[g.offsets[slots.first()]:]
		for at := simd.CacheLine; at < length+simd.CacheLine; at += simd.CacheLine {
			simd.Prefetch(&record[min(at, length, len(record)-1)])
		}
	}
}

// FindObject returns the Object of key, or nil. Where keys have none, it looks no further.
func (t *Table) FindObject(key []byte, hash uint64) Object {
	if t.count > 0 && len(t.segmentOf(hash).boxes) > 0 {
		if e := t.Find(key, hash); e.Exists() {
			return e.Object()
		}
	}
	return nil
}
