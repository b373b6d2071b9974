package ids

import (
	"errors"
	"hash/maphash"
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
	names names
	index index
}

// New returns an empty dictionary.
func New() *Dict { return &Dict{index: newIndex()} }

var seed = maphash.MakeSeed()

func hashOf(id []byte) uint64 { return maphash.Bytes(seed, id) }

// Len returns the number of ids in d, which is also the next offset.
func (d *Dict) Len() int { return d.names.len }

// Assign returns the offset of an id, which is the next one if the id is new. After
// an error, [ErrTooLong] or [ErrFull], the dictionary is unchanged.
func (d *Dict) Assign(id []byte) (offset uint32, err error) {
	err = d.AssignAll([][]byte{id}, nil, func(_ int, assigned uint32) { offset = assigned })
	return offset, err
}

func (d *Dict) assign(id []byte, hash uint64) uint32 {
	offset, found := d.find(id, hash)
	if !found {
		offset = uint32(d.Len())
		d.index.insert(hash, offset, &d.names)
		d.names.append(id)
	}
	return offset
}

// Offset returns the offset of an id, if it has one.
func (d *Dict) Offset(id []byte) (offset uint32, found bool) {
	d.mustBeUsable()
	return d.find(id, hashOf(id))
}

func (d *Dict) usable() bool { return len(d.index.directory) > 0 }

func (d *Dict) mustBeUsable() {
	if !d.usable() {
		panic(ErrUnusable)
	}
}

func (d *Dict) find(id []byte, hash uint64) (offset uint32, found bool) {
	return d.index.segmentOf(hash).find(hash, func(offset uint32) bool { return d.names.equal(offset, id) })
}

// AppendName appends to dst the id that has an offset, if any has.
func (d *Dict) AppendName(dst []byte, offset uint32) (extended []byte, found bool) {
	if int(offset) >= d.Len() {
		return dst, false
	}
	return d.names.appendTo(dst, offset), true
}

// Size returns the heap bytes that d holds, with those that it shares with a clone.
func (d *Dict) Size() int {
	return int(unsafe.Sizeof(*d)) + d.names.text.size() + d.names.ends.size() + d.index.size()
}

// Clone returns an independent dictionary with the same contents. The two share
// memory until either writes to it, and may be used on different goroutines.
// Clone may run while d is being read, but not written or cloned.
func (d *Dict) Clone() *Dict { return &Dict{names: d.names.clone(), index: d.index.clone()} }

// Release ends the use of d. It is optional, and spares the last of d's clones
// from copying the memory that they shared.
func (d *Dict) Release() {
	d.names, d.index.directory = names{}, nil
	d.index.owner.Leave()
}
