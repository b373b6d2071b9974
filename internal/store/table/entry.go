package table

import "github.com/bitloom/bitloom/internal/types/value"

// MaxInline is the length of the longest value that is packed beside its key.
const MaxInline = 512

// An Object is a value that is too large or too rich to be packed.
type Object = value.Object

// An Item is what a key holds.
type Item struct {
	Bytes  []byte // the value, up to MaxInline bytes, if there is no Object
	Object Object
	Expiry int64  // a positive time, or zero for none
	Usage  uint32 // 24 bits for an eviction policy, or zero for none
	// Growing leaves room after Bytes. Moving a record costs many times what writing it does.
	Growing bool
}

// An Entry is a key's place in a Table. It is valid until the Table next
// changes. The zero Entry stands for a missing key.
type Entry struct {
	segment *segment
	at      int
}

// Exists reports whether the key was found. Other methods require that it was.
func (e Entry) Exists() bool { return e.segment != nil }

func (e Entry) record() record { return e.segment.arena[e.at:] }

// Key returns the key. Its bytes never change, so it outlives the Entry.
func (e Entry) Key() []byte {
	r := e.record()
	if r.hasLongKey() {
		return e.segment.box(index(r[keyAt:])).object.(longKey)
	}
	end := r.payloadAt()
	return r[keyAt:end:end]
}

// Bytes returns the packed value of an entry that has no Object.
func (e Entry) Bytes() []byte { return e.record().payload() }

// Object returns the value, or nil if it is packed.
func (e Entry) Object() Object {
	if r := e.record(); r.hasObject() {
		return e.segment.box(r.index()).object
	}
	return nil
}

// Expiry returns the time at which the key expires, or zero.
func (e Entry) Expiry() int64 {
	if r := e.record(); r.expiryWidth() != 0 {
		return r.expiry()
	}
	return 0
}

// Usage returns the key's bits for an eviction policy, or zero.
func (e Entry) Usage() uint32 { return e.record().usage() }

// Item returns all that the key holds. Its Bytes alias the table.
func (e Entry) Item() Item {
	item := Item{Object: e.Object(), Expiry: e.Expiry(), Usage: e.Usage()}
	if item.Object == nil {
		item.Bytes, item.Growing = e.Bytes(), e.record().header()&growingFlag != 0
	}
	return item
}

// Size returns the memory that the key and its value hold.
func (e Entry) Size() int {
	size := slotSize + e.record().len()
	e.eachBox(func(i index) { size += boxSize + e.segment.box(i).object.Size() })
	return size
}
