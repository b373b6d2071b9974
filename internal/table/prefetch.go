package table

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/simd"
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
	n := 0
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
			n += 2
		}
	}
	simd.PrefetchAll(lines[:n])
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

// FindObject returns the Object of key, or nil. Where keys have none, it looks no further.
func (t *Table) FindObject(key []byte, hash uint64) Object {
	if t.count > 0 && len(t.segmentOf(hash).boxes) > 0 {
		if e := t.Find(key, hash); e.Exists() {
			return e.Object()
		}
	}
	return nil
}
