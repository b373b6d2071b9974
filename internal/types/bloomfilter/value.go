// Package bloomfilter is the Bloom filter as a key holds it.
package bloomfilter

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// name is that of RedisBloom's module type.
const name = "MBbloom--"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "bloom",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: tag, Needs: feature.RedisBloom, Encode: encode, Decode: decode}},
}

// A Value is a Bloom filter.
type Value struct{ *bloom.Filter }

// Type implements value.Object.
func (Value) Type() *value.Type { return Type }

// Clone implements value.Object.
func (b Value) Clone() value.Object { return Value{b.Filter.Clone()} }
