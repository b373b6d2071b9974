package rdb

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A Survey sees every Object of a snapshot before it is written, to choose the format.
type Survey struct {
	// Dicts counts the dictionaries of ids, which Redis cannot load in any format.
	Dicts int

	flatSize      int64
	fieldExpiries bool
}

// Add takes note of an object, which may be nil. It only reads it, but forces a Lazy.
func (s *Survey) Add(o value.Object) {
	if b := bitmapOf(o); b != nil {
		s.flatSize += int64(b.Len())
	} else if _, ok := o.(iddict.Value); ok {
		s.Dicts++
	} else if c, ok := collection.Open(o); ok && !s.fieldExpiries {
		s.fieldExpiries = collection.FirstExpiry(&c) != 0
	}
}

// Portable returns the oldest version that can hold the data.
func (s *Survey) Portable() codec.Format {
	if s.fieldExpiries {
		return codec.Format{Version: collection.FieldExpiryVersion}
	}
	return codec.Format{Version: baseVersion}
}

// Own returns the format for the server's own files. It is the portable one, unless
// the zeros of sparse bitmaps would cost far more than the data.
func (s *Survey) Own(memoryInUse int64) codec.Format {
	const leastSize, leastRatio = 1 << 30, 16
	f := s.Portable()
	f.Compact = s.flatSize > leastSize && s.flatSize > leastRatio*memoryInUse
	return f
}

func bitmapOf(o value.Object) *bitmap.Bitmap {
	switch o := o.(type) {
	case str.String:
		return o.Bitmap
	case *str.Lazy:
		return o.Force()
	}
	return nil
}
