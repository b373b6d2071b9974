// Package cuckoofilter is the cuckoo filter as a key holds it.
package cuckoofilter

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// name is that of RedisBloom's module type.
const name = "MBbloomCF"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "cuckoo",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: tag, Needs: feature.RedisBloom, Encode: encode, Decode: decode}},
}

// A Value is a cuckoo filter.
type Value struct{ *cuckoo.Filter }

// Type implements value.Object.
func (Value) Type() *value.Type { return Type }

// Clone implements value.Object.
func (c Value) Clone() value.Object { return Value{c.Filter.Clone()} }
