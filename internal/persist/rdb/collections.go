package rdb

import (
	"math"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/collection"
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

// maxFieldExpiry is the latest that Redis loads. It is over eight thousand years away.
const maxFieldExpiry = 1<<48 - 1

// firstExpiry returns the earliest expiry of a field, or zero.
func firstExpiry(c *collection.Collection) (first int64) {
	if c.NextExpiry() == 0 {
		return 0
	}
	for entry := range c.All {
		if entry.Expiry != 0 && (first == 0 || entry.Expiry < first) {
			first = entry.Expiry
		}
	}
	return first
}

func (e *encoder) collection(c *collection.Collection, begin func(kind byte)) {
	first, isSet := firstExpiry(c), c.Kind() == collection.Set
	switch {
	case isSet:
		begin(typeSet)
	case first == 0:
		begin(typeHash)
	case e.format.Version < fieldExpiryVersion:
		e.fail(unsupported("hash with expiring fields, in version %d", e.format.Version))
	default:
		begin(typeTimedHash)
		e.uint64(uint64(first))
	}
	e.length(c.Len())
	for entry := range c.All {
		if first != 0 {
			e.number(uint64(max(entry.Expiry-first+1, 0)))
		}
		if e.string(entry.Name.Bytes(&e.digits)); !isSet {
			e.string(entry.Value)
		}
		if !e.spill() {
			return
		}
	}
}

// A builder makes a collection of the entries that a decoder finds.
type builder struct {
	*decoder
	built  collection.Filler
	limits collection.Limits
}

// collection reads a hash or a set. It returns nil for an empty one.
func (d *decoder) collection(kind byte) value.Object {
	s := d.Settings
	b := builder{d, collection.Filler{Collection: collection.New(collection.Hash)}, collection.Limits{Entries: s.HashMaxListpackEntries, Length: s.HashMaxListpackValue}}
	if kind == typeSet || kind == typeSetIntset || kind == typeSetListpack {
		b.built.Collection = collection.New(collection.Set)
		b.limits = collection.Limits{Entries: s.SetMaxListpackEntries, Length: s.SetMaxListpackValue, Integers: s.SetMaxIntsetEntries}
	}
	switch kind {
	case typeSet, typeHash, typeDraftTimedHash:
		b.plain(kind, 1)
	case typeTimedHash:
		b.plain(kind, int64(d.atMost(d.uint64(), maxFieldExpiry+1, "field expiry")))
	case typeSetIntset:
		b.packed(intset, 1)
	case typeSetListpack:
		b.packed(listpack, 1)
	case typeHashZipmap:
		b.packed(zipmap, 2)
	case typeHashZiplist:
		b.packed(ziplist, 2)
	case typeHashListpack:
		b.packed(listpack, 2)
	case typeTimedListpack:
		d.uint64() // the earliest expiry
		b.packed(listpack, 3)
	case typeDraftTimedListpack:
		b.packed(listpack, 3)
	case typeTemplatedListpack, typeTemplatedListpackRef, typeTemplatedArray, typeTemplatedArrayRef:
		b.templated(kind)
	default:
		d.failf("unknown type %d", kind)
	}
	if b.built.Len() == 0 {
		return nil
	}
	return b.built.Object()
}

// plain reads entries whose expiries, if they have any, count from first.
func (b *builder) plain(kind byte, first int64) {
	valkey := kind == typeDraftTimedHash && isValkey(b.version)
	count := b.atMost(b.number(), math.MaxInt, "count")
	for i := 0; i < count && b.ok(); i++ {
		var entry collection.Entry
		if kind >= typeDraftTimedHash && !valkey {
			if n := b.atMost(b.number(), maxFieldExpiry, "field expiry"); n != 0 {
				entry.Expiry = max(first+int64(n)-1, 1)
			}
		}
		if entry.Name = collection.Text(b.string(&b.field)); kind != typeSet {
			entry.Value = b.string(&b.value)
		}
		if valkey {
			entry.Expiry = min(expiryOf(b.uint64()), maxFieldExpiry)
		}
		b.put(entry, count)
	}
}

// packed reads a string that holds the entries, each as width elements.
func (b *builder) packed(walk walker, width int) {
	data, count := b.packedEntries(walk, width)
	if !b.ok() {
		return
	}
	var parts [3][]byte // name, value, expiry
	room, next := [...]*[]byte{&b.field, &b.value}, 0
	walk(data, func(element []byte) {
		if parts[next] = element; next < width-1 {
			*room[next] = append((*room[next])[:0], element...)
			parts[next], next = *room[next], next+1
			return
		}
		entry := collection.Entry{Name: collection.Text(parts[0]), Value: parts[1]}
		if next = 0; width == len(parts) {
			expiry, isInteger := resp.ParseInt(element)
			b.check(isInteger && expiry >= 0, "invalid field expiry")
			entry.Expiry = expiry
		}
		b.put(entry, count)
	})
}

// put adds one of count entries.
func (b *builder) put(entry collection.Entry, count int) {
	if b.built.Len() == 0 {
		b.built.Expect(count, entry.Name, b.limits)
	}
	if b.check(entry.Expiry <= maxFieldExpiry, "invalid field expiry") &&
		b.admit(b.built.Object().Size()+len(b.field)+len(entry.Value)) && !b.built.Put(entry, b.limits) {
		b.failf("duplicate field or member %.100q", entry.Name.Bytes(new(collection.Digits)))
	}
}
