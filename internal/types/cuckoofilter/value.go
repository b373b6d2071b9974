// Package cuckoofilter is the cuckoo filter as a key holds it.
package cuckoofilter

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// A Value is a cuckoo filter.
type Value struct{ *cuckoo.Filter }

// Clone implements value.Object.
func (c Value) Clone() value.Object { return Value{c.Filter.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Value) TypeName() string { return "MBbloomCF" }
