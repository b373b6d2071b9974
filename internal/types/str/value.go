// Package str is the string, which is also the bitmap and the HyperLogLog.
//
// A short string is packed in the keyspace's table and has no Object. A longer
// one is a String, an HLL or a Lazy, which no command can tell apart.
package str

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/hll"
)

// A String is a string or bitmap that is too long to be packed.
type String struct{ *bitmap.Bitmap }

// Clone implements value.Object.
func (s String) Clone() value.Object { return String{s.Bitmap.Clone()} }

// An HLL is a string that a HyperLogLog command has parsed.
type HLL struct{ *hll.Sketch }

// Clone implements value.Object.
func (h HLL) Clone() value.Object { return HLL{h.Sketch.Clone()} }

// Release implements value.Object.
func (HLL) Release() {}

// BitmapOf returns the bytes of a String or a Lazy, for reading. It forces a Lazy.
func BitmapOf(o value.Object) *bitmap.Bitmap {
	if lazy, ok := o.(*Lazy); ok {
		return lazy.Force()
	}
	return o.(String).Bitmap
}
