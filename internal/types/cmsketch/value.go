// Package cmsketch is the Count-Min sketch as a key holds it.
package cmsketch

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/countmin"
)

// name is that of RedisBloom's module type.
const name = "CMSk-TYPE"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "countmin",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: tag, Needs: feature.RedisBloom, Encode: encode, Decode: decode},
		{Tag: sizedTag, Needs: feature.RedisBloom, Decode: decode},
	},
}

// A Value is a Count-Min sketch.
type Value struct{ *countmin.Sketch }

// Type implements value.Object.
func (Value) Type() *value.Type { return Type }

// Clone implements value.Object.
func (s Value) Clone() value.Object { return Value{s.Sketch.Clone()} }
