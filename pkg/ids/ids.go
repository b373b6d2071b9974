package ids

import (
	"errors"
	"unsafe"
)

const (
	// MaxIDLen is the length of the longest id.
	MaxIDLen = 1024
	// MaxLen is the most ids that a dictionary holds: one for every offset.
	MaxLen = 1 << 32
)

var (
	// ErrTooLong reports an id of more than [MaxIDLen] bytes.
	ErrTooLong = errors.New("ids: id is too long")
	// ErrFull reports that the offsets have run out.
	ErrFull = errors.New("ids: dictionary is full")
	// ErrUnusable reports a dictionary that is a zero value or has been released. A method
	// that returns no error panics with it.
	ErrUnusable = errors.New("ids: dictionary was not made by New, or has been released")
)

// A Dict gives each id an offset. Make one with [New] or [Dict.UnmarshalBinary].
type Dict struct {
	names     names
	index     index
	forgotten int
}

// New returns an empty dictionary.
func New() *Dict { return &Dict{index: newIndex()} }

// Len returns the number of offsets that d has given out, which is also the next offset.
func (d *Dict) Len() int { return d.names.len }

// Forgotten returns how many of those offsets no longer have an id.
func (d *Dict) Forgotten() int { return d.forgotten }

// Assign returns the offset of an id, which is the next one if the id is new. After
// an error, [ErrTooLong] or [ErrFull], the dictionary is unchanged.
func (d *Dict) Assign(id []byte) (offset uint32, err error) {
	err = d.AssignAll([][]byte{id}, nil, func(_ int, assigned uint32) { offset = assigned })
	return offset, err
}

func (d *Dict) findOrAdd(k *key, hash uint64, add bool) (offset uint32, found bool) {
	offset, found = d.index.segmentOf(hash).find(hash, func(offset uint32) bool { return d.names.equal(d.names.locate(offset), k) })
	if add && !found {
		offset = uint32(d.Len())
		d.index.insert(hash, offset, &d.names)
		d.names.append(k)
	}
	return offset, found
}

// Forget erases ids, and returns how many of them d had. Their offsets are not given out again,
// so an id that returns is new. A clone that was taken earlier still has them.
func (d *Dict) Forget(ids ...[]byte) (known int) {
	d.Offsets(ids, func(i int, offset uint32, found bool) {
		if found {
			k := keyOf(ids[i])
			d.index.remove(k.hash(), offset)
			d.names.erase(offset)
			known++
		}
	})
	d.forgotten += known
	return known
}

// Offset returns the offset of an id, if it has one.
func (d *Dict) Offset(id []byte) (offset uint32, found bool) {
	d.mustBeUsable()
	k := keyOf(id)
	return d.findOrAdd(&k, k.hash(), reportMissing)
}

func (d *Dict) usable() bool { return len(d.index.directory) > 0 }

func (d *Dict) mustBeUsable() {
	if !d.usable() {
		panic(ErrUnusable)
	}
}

// AppendName appends to dst the id that has an offset, if any has.
func (d *Dict) AppendName(dst []byte, offset uint32) (extended []byte, found bool) {
	if int(offset) >= d.Len() {
		return dst, false
	}
	return d.names.appendTo(dst, d.names.locate(offset))
}

// Size returns the heap bytes that d holds, with those that it shares with a clone.
func (d *Dict) Size() int {
	return int(unsafe.Sizeof(*d)) + d.names.size() + d.index.size()
}

// Clone returns an independent dictionary with the same contents. The two share
// memory until either writes to it, and may be used on different goroutines.
// Clone may run while d is being read, but not written or cloned.
func (d *Dict) Clone() *Dict {
	return &Dict{names: d.names.clone(), index: d.index.clone(), forgotten: d.forgotten}
}

// Release ends the use of d. It is optional, and spares the last of d's clones
// from copying the memory that they shared.
func (d *Dict) Release() {
	d.names.owner.Leave()
	d.index.owner.Leave()
	*d = Dict{}
}
