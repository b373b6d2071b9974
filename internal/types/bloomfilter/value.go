// Package bloomfilter is the Bloom filter as a key holds it.
package bloomfilter

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// A Value is a Bloom filter.
type Value struct{ *bloom.Filter }

// Clone implements value.Object.
func (b Value) Clone() value.Object { return Value{b.Filter.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Value) TypeName() string { return "MBbloom--" }
