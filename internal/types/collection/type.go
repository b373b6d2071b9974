package collection

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// HashType describes a hash.
var HashType = &value.Type{
	Name:     "hash",
	Label:    "hash",
	Encoding: encoding,
	Events:   notify.Hash,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: typeHash, Encode: encodePlain, Decode: decode},
		{Tag: typeTimedHash, Version: fieldExpiryVersion, Needs: feature.FieldExpiry, Encode: encodeTimed, Decode: decode},
		{Tag: typeTimedListpack, Needs: feature.FieldExpiry, Decode: decode},
		{Tag: typeDraftTimedHash, Needs: feature.FieldExpiry, Decode: decode},
		{Tag: typeDraftTimedListpack, Needs: feature.FieldExpiry, Decode: decode},
		{Tag: typeHashZipmap, Decode: decode},
		{Tag: typeHashZiplist, Decode: decode},
		{Tag: typeHashListpack, Decode: decode},
		{Tag: typeTemplatedListpack, Decode: decode},
		{Tag: typeTemplatedListpackRef, Decode: decode},
		{Tag: typeTemplatedArray, Decode: decode},
		{Tag: typeTemplatedArrayRef, Decode: decode},
	},
	ChooseForm: hashForm,
	Digest:     digest,
	Expiry:     &value.Expiry{Next: nextExpiry, Remove: removeExpired, Command: "HDEL", Event: "hexpired"},
}

// SetType describes a set.
var SetType = &value.Type{
	Name:     "set",
	Label:    "set",
	Encoding: encoding,
	Events:   notify.Set,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: typeSet, Encode: encodePlain, Decode: decode},
		{Tag: typeSetIntset, Decode: decode},
		{Tag: typeSetListpack, Decode: decode},
	},
	Digest: digest,
}

// Type returns the descriptor of a kind.
func (k Kind) Type() *value.Type {
	if k == Hash {
		return HashType
	}
	return SetType
}

func encoding(o value.Object) string {
	switch s, isSmall := o.(small); {
	case !isSmall:
		return "hashtable"
	case form(*s.header).integers():
		return "intset"
	case form(*s.header) == timedFields:
		return "listpackex"
	}
	return "listpack"
}

func digest(o value.Object, now int64) (sum uint64) {
	c, _ := Open(o)
	var digits Digits
	for e := range c.All {
		if !e.Expired(now) {
			sum += value.Hash(e.Name.Bytes(&digits), int64(value.Hash(e.Value)), e.Expiry, int64(c.Kind()))
		}
	}
	return sum
}

func nextExpiry(o value.Object) int64 {
	c, _ := Open(o)
	return c.NextExpiry()
}

func removeExpired(o value.Object, now int64) (names [][]byte, rest value.Object) {
	c, _ := Open(o)
	if names = c.RemoveExpired(now); c.Len() == 0 {
		return names, nil
	}
	return names, c.Object()
}
