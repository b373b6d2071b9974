package collection

import (
	"math"

	"github.com/bitloom/bitloom/internal/store/table"
)

// A Filler is a Collection that is given many entries in a row. While that is packed,
// an index spares each name a search through all the others. Nothing but Put may add
// texts to it or move them.
type Filler struct {
	Collection
	index index
}

// Put is the Collection's.
func (f *Filler) Put(e Entry, limits Limits) (added bool) {
	if added = f.put(&e, limits, &f.index); !added && f.Kind() == Hash {
		f.index = index{} // a new value may have moved the later entries
	}
	return added
}

// An index is a hash table of the offsets in a packed collection that grows only at its end.
type index struct {
	slots *[indexSlots]uint16
	end   int // of the entries that it has
}

// MaxIndexed is the most packed entries among which a Filler finds a name at once.
const MaxIndexed = 512

const (
	indexSlots   = 2 * MaxIndexed
	leastIndexed = 16
)

func (x *index) suits(p packed) bool {
	return x != nil && (p.form() == members || p.form() == fields) &&
		leastIndexed <= p.count() && p.count() <= MaxIndexed && len(p) <= math.MaxUint16
}

// find is p's, for a p that suits x.
func (x *index) find(p packed, name Name) (at int, found bool) {
	if x.slots == nil {
		x.slots, x.end = new([indexSlots]uint16), headerLen
	}
	for x.end < len(p) {
		start, rest, next := p.bounds(p.form(), x.end)
		*x.slot(p, p[start:rest]), x.end = uint16(x.end), next
	}
	at = int(*x.slot(p, name.Bytes(new(Digits))))
	return at, at != 0
}

// slot returns the one that has name, or else the empty one where it belongs.
func (x *index) slot(p packed, name []byte) *uint16 {
	for i := table.Hash(name); ; i++ {
		slot := &x.slots[i%indexSlots]
		if *slot == 0 {
			return slot
		}
		if start, rest, _ := p.bounds(p.form(), int(*slot)); string(p[start:rest]) == string(name) {
			return slot
		}
	}
}
