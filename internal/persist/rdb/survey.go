package rdb

import (
	"cmp"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Survey sees every Object of a snapshot before it is written, to choose the format.
type Survey struct {
	// Dicts counts the dictionaries of ids, which Redis cannot load in any format.
	Dicts int
	// Windows counts the Bloom filters with a window, which it cannot load either.
	Windows int
	// ColdFiles has the names of those that the objects have.
	ColdFiles map[string]bool
	// Needs is what a replica must support to load the objects in the portable format.
	Needs feature.Set

	version      int
	leastVersion int // with fallbacks
	flatSize     int64
}

// Add takes note of an object, which may be nil. It only reads it, but forces a Lazy.
func (s *Survey) Add(o value.Object) {
	if o == nil {
		return
	}
	form := value.FormOf(o, codec.Format{})
	s.Needs, s.version = s.Needs|form.Needs, max(s.version, form.Version)
	s.leastVersion = max(s.leastVersion, cmp.Or(form.Fallback, form).Version)
	if form.Needs&feature.Dictionaries != 0 {
		s.Dicts++
	}
	if form.Needs&feature.Windows != 0 {
		s.Windows++
	}
	if bits, ok := o.(str.String); ok && bits.Cold() != nil {
		if s.ColdFiles == nil {
			s.ColdFiles = map[string]bool{}
		}
		s.ColdFiles[bits.Cold().Name] = true
	} else if plainLen := o.Type().PlainLen; plainLen != nil {
		s.flatSize += int64(plainLen(o))
	}
}

// Portable returns the oldest version that can hold the data.
func (s *Survey) Portable() codec.Format { return codec.Format{Version: max(s.version, baseVersion)} }

// ForOldReplica returns the oldest version that can hold all that a replica needs.
func (s *Survey) ForOldReplica() codec.Format {
	return codec.Format{Version: max(s.leastVersion, baseVersion)}
}

// Own returns the format for the server's own files. It is the portable one, unless
// the zeros of sparse bitmaps would cost far more than the data, or some bitmaps are cold.
func (s *Survey) Own(memoryInUse int64) codec.Format {
	const leastSize, leastRatio = 1 << 30, 16
	f := s.Portable()
	f.NamesCold = true
	f.Compact = s.flatSize > leastSize && s.flatSize > leastRatio*memoryInUse
	return f
}
