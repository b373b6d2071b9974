package value

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// A Type is all that the server must know of a type, apart from its commands.
// Its functions are given only objects of that type.
type Type struct {
	// Name is what TYPE calls it, and Label is what the metrics do.
	Name, Label string
	// Encoding returns what OBJECT ENCODING replies.
	Encoding func(Object) string
	// Events is the class of the keyspace notifications that its commands send.
	Events notify.Class
	// Eviction says whether a maxmemory policy may delete it.
	Eviction Eviction
	// Forms are the ways in which files and DUMP payloads hold it.
	Forms []Form

	// The rest is only for the types that need it.

	// ChooseForm returns the tag of the form to write. Without it, that is the first form.
	ChooseForm func(o Object, f codec.Format) codec.Tag
	// Digest hashes what a client can see at the given time. It is for a type whose equal
	// values may be written as different bytes. Without it, the DUMP payload is hashed.
	Digest func(o Object, now int64) uint64
	// PlainLen returns the length of a value that clients see as plain bytes, however it is held.
	PlainLen func(Object) int
	// Packing is the upkeep of a type that can shrink once its writes have stopped.
	Packing *Packing
	// Expiry is the upkeep of a type whose parts have deadlines of their own.
	Expiry *Expiry
}

// An Eviction says whether the keys of a type may be evicted.
type Eviction int

// The zero Eviction is neither of these, so that a type has to choose.
const (
	Evictable Eviction = iota + 1
	NeverEvicted
)

// A Form is one way in which files and payloads hold a type.
type Form struct {
	Tag codec.Tag
	// Version is the oldest version of the format that has the form, or zero if Redis 5's does.
	Version int
	// Needs is what a replica must support to load the form.
	Needs feature.Set
	// Fallback, if set, is written instead in an older version. It leaves out only what a replica
	// takes from its own clock anyway.
	Fallback *Form
	// Encode writes what follows the tag, and only reads the object. It is nil for a form that is never written.
	Encode func(*codec.Encoder, Object)
	// Decode reads what follows the tag. It returns nil for an empty collection, and anything
	// after an error. It is nil for a form that package rdb reads as a string.
	Decode func(*codec.Decoder, codec.Tag) Object
}

// Packing gives a value its smallest form.
type Packing struct {
	// Possible reports, in constant time, whether Step could change the value.
	Possible func(Object) bool
	// Step does a short part of the work in place, and reports whether there may be more.
	Step func(Object) (more bool)
}

// Expiry deletes the parts of a value whose time has passed.
type Expiry struct {
	// Next returns a time before which no part expires, or zero if none will.
	Next func(Object) int64
	// Remove deletes a bounded number of the parts that expire before now. It returns their
	// names, and what the key is to hold from then on, which is nil if nothing is left.
	Remove func(o Object, now int64) (names [][]byte, rest Object)
	// Command deletes parts by name. The journal gets it with the key and the names. Without one,
	// the parts are only the value's bookkeeping, which a replica too drops by its own clock.
	Command string
	// Event is the name of the notification.
	Event string
}

// Raw is the Encoding of long strings and of module types.
func Raw(Object) string { return "raw" }

// Event returns the event of the type that has the given name.
func (t *Type) Event(name string) notify.Event { return notify.Event{Name: name, Class: t.Events} }

// FormOf returns the form in which to write o, in a file of the given format.
func FormOf(o Object, f codec.Format) *Form {
	t := o.Type()
	form := 0
	if t.ChooseForm != nil {
		for tag := t.ChooseForm(o, f); t.Forms[form].Tag != tag; {
			form++
		}
	}
	return &t.Forms[form]
}
