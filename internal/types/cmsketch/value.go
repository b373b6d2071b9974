// Package cmsketch is the Count-Min sketch as a key holds it.
package cmsketch

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/countmin"
)

// A Value is a Count-Min sketch.
type Value struct{ *countmin.Sketch }

// Clone implements value.Object.
func (s Value) Clone() value.Object { return Value{s.Sketch.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Value) TypeName() string { return "CMSk-TYPE" }
