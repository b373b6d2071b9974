package table

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/types/value"
)

// A box holds a pointer for a record, so that arenas hold none. Every small hash has
// one, so it is no more than the Object: whether a clone may hold that too is a bit of
// the record's index, and upkeep has a list of its own in the segments that have any.
type box struct{ object Object }

const (
	boxSize   = int(unsafe.Sizeof(box{}))
	dueSize   = int(unsafe.Sizeof(int64(0)))
	sharedBit = 1 << 15 // beyond the number of records that an arena has room for
)

// An index is the field of a record that holds the place of a box.
type index []byte

func (i index) place() int   { return int(le.Uint16(i) &^ sharedBit) }
func (i index) shared() bool { return le.Uint16(i)&sharedBit != 0 }

func (i index) set(place int, shared bool) {
	if shared {
		place |= sharedBit
	}
	le.PutUint16(i, uint16(place))
}

// A parcel is all that is known of an Object, on its way to another record.
type parcel struct {
	object Object
	shared bool
	due    int64 // when the object asked for upkeep, or zero
}

func (s *segment) box(i index) *box { return &s.boxes[i.place()] }

func (s *segment) boxesSize() int { return cap(s.boxes)*boxSize + cap(s.dues)*dueSize }

func (s *segment) parcel(i index) parcel { return parcel{s.box(i).object, i.shared(), s.dueOf(i)} }

func (s *segment) addBox(i index, p parcel) {
	if n := len(s.boxes); n == cap(s.boxes) {
		s.boxes = append(newBoxes(n+1), s.boxes...)
	}
	i.set(len(s.boxes), p.shared)
	s.boxes = append(s.boxes, box{p.object})
	s.setDue(i, p.due)
}

// newBoxes leaves less room to grow than append would.
func newBoxes(n int) []box { return slices.Grow([]box(nil), n+n/8) }

func (s *segment) liveBoxes() (n int) {
	for _, b := range s.boxes {
		if b.object != nil {
			n++
		}
	}
	return n
}

func (s *segment) dueOf(i index) int64 {
	if i.place() >= len(s.dues) {
		return 0
	}
	return s.dues[i.place()]
}

func (s *segment) setDue(i index, when int64) {
	if when == s.dueOf(i) {
		return
	}
	if i.place() >= len(s.dues) {
		s.dues = append(s.dues, make([]int64, cap(s.boxes)-len(s.dues))...)
	}
	s.dues[i.place()] = when
}

// shareObjects notes that another segment holds the same objects.
func (s *segment) shareObjects() {
	if len(s.boxes) == 0 {
		return
	}
	for e := range s.entries {
		if r := e.record(); r.hasObject() {
			r.index().set(r.index().place(), true)
		}
	}
}

// ownsObject reports whether no clone holds an object of a segment that t owns.
func (t *Table) ownsObject(i index) bool { return !i.shared() || t.owner.Alone() }

// eachBox calls visit with each field of the record that is the index of a box.
func (e Entry) eachBox(visit func(index)) {
	r := e.record()
	if r.hasLongKey() {
		visit(index(r[keyAt:]))
	}
	if r.hasObject() {
		visit(r.index())
	}
}

type longKey []byte

func (longKey) Type() *value.Type { return nil } // it is no value
func (k longKey) Size() int       { return cap(k) + int(unsafe.Sizeof(k)) }
func (k longKey) Clone() Object   { return k }
func (longKey) Release()          {}
