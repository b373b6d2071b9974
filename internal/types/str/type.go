package str

import (
	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Type describes a String or a Lazy.
var Type = &value.Type{
	Name:     value.StringName,
	Label:    "string",
	Encoding: value.Raw,
	Events:   notify.String,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: TypeString, Encode: encode},
		{Tag: compactTag, Needs: feature.Extensions, Encode: encodeCompact, Decode: decodeCompact},
		{Tag: coldTag, Needs: feature.Extensions, Encode: encodeCold, Decode: decodeCold},
	},
	ChooseForm: chooseForm,
	Digest:     digest,
	PlainLen:   func(o value.Object) int { return BitmapOf(o).Len() },
	Packing:    &value.Packing{Possible: isChunked, Step: func(o value.Object) bool { return o.(String).Repack() }},
}

// HLLType describes an HLL. It is saved as the string that it is, and loads as one.
var HLLType = &value.Type{
	Name:     value.StringName,
	Label:    "hyperloglog",
	Encoding: value.Raw,
	Events:   notify.String,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: TypeString, Encode: encodeHLL}},
	Digest:   func(o value.Object, _ int64) uint64 { return value.Hash(o.(HLL).AppendBytes(nil)) },
}

// Type implements value.Object.
func (String) Type() *value.Type { return Type }

// Type implements value.Object.
func (*Lazy) Type() *value.Type { return Type }

// Type implements value.Object.
func (HLL) Type() *value.Type { return HLLType }

// digest is value.Hash of the bytes, which may be too many to hold at once.
func digest(o value.Object, _ int64) uint64 {
	b, hash := BitmapOf(o), xxh3.New()
	_ = b.WriteRange(hash, 0, b.Len()) // a hash never fails
	return hash.Sum64()
}

// isChunked does not force a Lazy, whose result may be.
func isChunked(o value.Object) bool {
	if s, ok := o.(String); ok {
		_, flat := s.Flat()
		return !flat
	}
	lazy := o.(*Lazy)
	return !lazy.Done() || lazy.Err() == nil
}
