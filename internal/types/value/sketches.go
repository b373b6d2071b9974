package value

import (
	"github.com/bitloom/bitloom/pkg/countmin"
	"github.com/bitloom/bitloom/pkg/topk"
)

// A CountMin is a Count-Min sketch.
type CountMin struct{ *countmin.Sketch }

// Clone implements Object.
func (s CountMin) Clone() Object { return CountMin{s.Sketch.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (CountMin) TypeName() string { return "CMSk-TYPE" }

// A TopK is a Top-K sketch.
type TopK struct{ *topk.Sketch }

// Clone implements Object.
func (s TopK) Clone() Object { return TopK{s.Sketch.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (TopK) TypeName() string { return "TopK-TYPE" }
