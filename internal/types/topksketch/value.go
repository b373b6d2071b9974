// Package topksketch is the Top-K sketch as a key holds it.
package topksketch

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/topk"
)

// A Value is a Top-K sketch.
type Value struct{ *topk.Sketch }

// Clone implements value.Object.
func (s Value) Clone() value.Object { return Value{s.Sketch.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Value) TypeName() string { return "TopK-TYPE" }
