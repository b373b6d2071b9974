// Package types lists what a key can hold. Each type is a package below this one, with
// a descriptor that tells the rest of the server how to save, compare and maintain it.
package types

import (
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/stream"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// All has every descriptor. A value of a type that is missing here could not be loaded.
var All = []*value.Type{
	str.Type,
	str.HLLType,
	collection.HashType,
	collection.SetType,
	list.Type,
	zset.Type,
	stream.Type,
	iddict.Type,
	bloomfilter.Type,
	bloomfilter.WindowedType,
	cuckoofilter.Type,
	cmsketch.Type,
	topksketch.Type,
	tdigestsketch.Type,
}

// Named returns the first type that TYPE gives this name, or nil.
func Named(name string) *value.Type {
	for _, t := range All {
		if t.Name == name {
			return t
		}
	}
	return nil
}
