// Package tdigestsketch is the t-digest as a key holds it.
//
// What a digest comes to hold depends on when its buffer is merged. RedisBloom merges it at every
// query, and its stored form has no room for a buffer. Here a query or a snapshot merges only a
// copy, and the next write makes up for that and tells the journal: see [Value.Settle]. So reads
// write nothing, the replies are RedisBloom's, and replicas merge when their primary does.
package tdigestsketch

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

// name is that of RedisBloom's module type.
const name = "TDIS-TYPE"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "tdigest",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: tag, Needs: feature.RedisBloom, Encode: encode, Decode: decode}},
}

// A Value is a t-digest.
type Value struct {
	*tdigest.Digest
	// Inherited means that the latest write came from a file or a primary. Another server that had
	// the same writes may have loaded a snapshot since, and so have merged its buffer.
	Inherited bool
}

// Type implements value.Object.
func (*Value) Type() *value.Type { return Type }

// Clone implements value.Object. It counts as a query, because a snapshot may be about to save v.
func (v *Value) Clone() value.Object {
	v.Layout()
	return &Value{Digest: v.Digest.Clone(), Inherited: v.Inherited}
}

// Release implements value.Object.
func (*Value) Release() {}

// Settle comes before a client adds values. It merges the buffer if anyone may have seen it merged,
// and then returns true: those who replay the write must merge theirs first too.
func (v *Value) Settle() (merged bool) {
	if merged = v.Queried() || v.Inherited; merged {
		v.Compress()
	}
	v.Inherited = false
	return merged
}
