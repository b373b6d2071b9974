package collection

import (
	"math"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// The plain forms of a collection are a count and then the entries:
//
//	set                  member
//	hash                 field, value
//	timed hash           expiry, field, value; the earliest expiry precedes the count
//	Valkey's timed hash  field, value, expiry in eight bytes
//
// The expiry in a timed hash is zero for none, or one more than its distance from the earliest.

// The types of sets and hashes, besides those in templated.go. The drafts come from release candidates of Redis 7.4.
const (
	typeSet                = 2
	typeHash               = 4
	typeHashZipmap         = 9
	typeSetIntset          = 11
	typeHashZiplist        = 13
	typeHashListpack       = 16
	typeSetListpack        = 20
	typeDraftTimedHash     = 22 // in Valkey, its own hash with expiries
	typeDraftTimedListpack = 23
	typeTimedHash          = 24
	typeTimedListpack      = 25
)

// fieldExpiryVersion is that of Redis 7.4, the first whose fields expire.
const fieldExpiryVersion = 12

// maxFieldExpiry is the latest that Redis loads. It is over eight thousand years away.
const maxFieldExpiry = 1<<48 - 1

func hashForm(o value.Object, _ codec.Format) codec.Tag {
	if s, isSmall := o.(small); isSmall && form(*s.header) != timedFields {
		return typeHash // the usual case needs only the header
	}
	if c, _ := Open(o); c.hasExpiries() {
		return typeTimedHash
	}
	return typeHash
}

func encodePlain(e *codec.Encoder, o value.Object) {
	c, _ := Open(o)
	c.encode(e, 0)
}

func encodeTimed(e *codec.Encoder, o value.Object) {
	if e.Format.Version < fieldExpiryVersion {
		e.Fail(codec.Unsupported("hash with expiring fields, in version %d", e.Format.Version))
	}
	c, _ := Open(o)
	first := int64(math.MaxInt64)
	for entry := range c.All {
		if entry.Expiry != 0 {
			first = min(first, entry.Expiry)
		}
	}
	e.Uint64(uint64(first))
	c.encode(e, first)
}

// encode writes the entries. Unless first is zero, it writes their expiries, which count from it.
func (c *Collection) encode(e *codec.Encoder, first int64) {
	isSet := c.Kind() == Set
	e.Length(c.Len())
	for entry := range c.All {
		if first != 0 {
			e.Number(uint64(max(entry.Expiry-first+1, 0)))
		}
		if e.String(entry.Name.Bytes((*Digits)(&e.Digits))); !isSet {
			e.String(entry.Value)
		}
		if !e.Spill() {
			return
		}
	}
}

// A builder makes a collection of the entries that a decoder finds.
type builder struct {
	*codec.Decoder
	built  Filler
	limits Limits
}

// decode reads a hash or a set. It returns nil for an empty one.
func decode(d *codec.Decoder, kind codec.Tag) value.Object {
	s := d.Settings
	b := builder{d, Filler{Collection: New(Hash)}, Limits{Entries: s.HashMaxListpackEntries, Length: s.HashMaxListpackValue}}
	if kind == typeSet || kind == typeSetIntset || kind == typeSetListpack {
		b.built.Collection = New(Set)
		b.limits = Limits{Entries: s.SetMaxListpackEntries, Length: s.SetMaxListpackValue, Integers: s.SetMaxIntsetEntries}
	}
	switch kind {
	case typeSet, typeHash, typeDraftTimedHash:
		b.plain(kind, 1)
	case typeTimedHash:
		b.plain(kind, int64(d.AtMost(d.Uint64(), maxFieldExpiry+1, "field expiry")))
	case typeSetIntset:
		b.packed(codec.Intset, 1)
	case typeSetListpack:
		b.packed(codec.Listpack, 1)
	case typeHashZipmap:
		b.packed(codec.Zipmap, 2)
	case typeHashZiplist:
		b.packed(codec.Ziplist, 2)
	case typeHashListpack:
		b.packed(codec.Listpack, 2)
	case typeTimedListpack:
		d.Uint64() // the earliest expiry
		b.packed(codec.Listpack, 3)
	case typeDraftTimedListpack:
		b.packed(codec.Listpack, 3)
	case typeTemplatedListpack, typeTemplatedListpackRef, typeTemplatedArray, typeTemplatedArrayRef:
		b.templated(kind)
	}
	if b.built.Len() == 0 {
		return nil
	}
	return b.built.Object()
}

// plain reads entries whose expiries, if they have any, count from first.
func (b *builder) plain(kind codec.Tag, first int64) {
	valkey := kind == typeDraftTimedHash && codec.IsValkey(b.Version)
	count := b.AtMost(b.Number(), math.MaxInt, "count")
	for i := 0; i < count && b.OK(); i++ {
		var entry Entry
		if kind >= typeDraftTimedHash && !valkey {
			if n := b.AtMost(b.Number(), maxFieldExpiry, "field expiry"); n != 0 {
				entry.Expiry = max(first+int64(n)-1, 1)
			}
		}
		if entry.Name = Text(b.String(&b.Field)); kind != typeSet {
			entry.Value = b.String(&b.Value)
		}
		if valkey {
			entry.Expiry = min(codec.ExpiryOf(b.Uint64()), maxFieldExpiry)
		}
		b.put(entry, count)
	}
}

// packed reads a string that holds the entries, each as width elements.
func (b *builder) packed(walk codec.Walker, width int) {
	data, count := b.PackedEntries(walk, width)
	if !b.OK() {
		return
	}
	var parts [3][]byte // name, value, expiry
	room, next := [...]*[]byte{&b.Field, &b.Value}, 0
	walk(data, func(element []byte) {
		if parts[next] = element; next < width-1 {
			*room[next] = append((*room[next])[:0], element...)
			parts[next], next = *room[next], next+1
			return
		}
		entry := Entry{Name: Text(parts[0]), Value: parts[1]}
		if next = 0; width == len(parts) {
			expiry, isInteger := codec.ParseInt(element)
			b.Check(isInteger && expiry >= 0, "invalid field expiry")
			entry.Expiry = expiry
		}
		b.put(entry, count)
	})
}

// put adds one of count entries.
func (b *builder) put(entry Entry, count int) {
	if b.built.Len() == 0 {
		b.built.Expect(count, entry.Name, b.limits)
	}
	if b.Check(entry.Expiry <= maxFieldExpiry, "invalid field expiry") &&
		b.Reserve(b.built.Object().Size()+len(b.Field)+len(entry.Value)) && !b.built.Put(entry, b.limits) {
		b.Failf("duplicate field or member %.100q", entry.Name.Bytes(new(Digits)))
	}
}
