// Package topksketch is the Top-K sketch as a key holds it.
package topksketch

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/topk"
)

// name is that of RedisBloom's module type.
const name = "TopK-TYPE"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "topk",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: tag, Needs: feature.RedisBloom, Encode: encode, Decode: decode}},
}

// A Value is a Top-K sketch.
type Value struct{ *topk.Sketch }

// Type implements value.Object.
func (Value) Type() *value.Type { return Type }

// Clone implements value.Object.
func (s Value) Clone() value.Object { return Value{s.Sketch.Clone()} }
