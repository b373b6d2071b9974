package countmin

import (
	"math"

	"github.com/bitloom/bitloom/internal/paged"
)

// Load is [New] for a saved sketch, whose counters [Sketch.AdoptChunk] then fills in.
func Load(width, depth int, total uint64, admit func(bytes int) error) (*Sketch, error) {
	s, err := New(width, depth, admit)
	if err == nil {
		s.total = int64(min(total, math.MaxInt64))
	}
	return s, err
}

// ChunkLen returns the bytes from an offset to the end of the counters, which lie row
// after row, little-endian. Outside them it is zero.
func (s *Sketch) ChunkLen(offset int) int { return paged.ChunkLen(s.counters.Arrays, offset) }

// ViewChunk returns up to limit bytes of the counters, for reading only, until s changes.
func (s *Sketch) ViewChunk(offset, limit int) []byte {
	return paged.ViewChunk(s.counters.Arrays, offset, limit)
}

// AdoptChunk writes back what [Sketch.ViewChunk] returned. It may keep the chunk.
func (s *Sketch) AdoptChunk(offset int, chunk []byte) error {
	return paged.AdoptChunk(&s.counters.Owner, s.counters.Arrays, offset, chunk)
}
