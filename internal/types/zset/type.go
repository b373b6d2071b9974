package zset

import (
	"math"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Type describes a Set.
var Type = &value.Type{
	Name:     "zset",
	Label:    "zset",
	Encoding: encoding,
	Events:   notify.SortedSet,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: typeZset, Encode: encode, Decode: decode},
		{Tag: typeZsetText, Decode: decode},
		{Tag: typeZsetZiplist, Decode: decode},
		{Tag: typeZsetListpack, Decode: decode},
	},
	Digest: digest,
}

// Type implements value.Object.
func (*Set) Type() *value.Type { return Type }

func encoding(o value.Object) string {
	if o.(*Set).Small() {
		return "listpack"
	}
	return "skiplist"
}

// digest ignores the sign of a zero, which only a large set keeps.
func digest(o value.Object, _ int64) (sum uint64) {
	for e := range o.(*Set).All {
		if e.Score == 0 {
			e.Score = 0
		}
		sum += value.Hash(e.Member, int64(math.Float64bits(e.Score)))
	}
	return sum
}
