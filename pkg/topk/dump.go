package topk

import "github.com/bitloom/bitloom/internal/paged"

// A Layout is all of a sketch but its cells.
type Layout struct {
	Shape
	// Heap has K places, in the sketch's own order.
	Heap []Entry
	// Seed is the state of the generator. Any value will do.
	Seed uint64
}

// Layout returns the layout of s, for reading only, until s changes.
func (s *Sketch) Layout() Layout {
	return Layout{Shape: s.Shape(), Heap: s.leaders, Seed: s.dice.state}
}

// Load is [New] for a saved sketch, whose cells [Sketch.AdoptChunk] then fills in.
// The sketch keeps the layout's items.
func Load(l Layout, admit func(bytes int) error) (*Sketch, error) {
	if len(l.Heap) != l.K {
		return nil, ErrK
	}
	s, err := New(l.Shape, admit)
	if err != nil {
		return nil, err
	}
	s.dice.state = l.Seed
	for at, e := range l.Heap {
		s.leaders[at] = e
		s.itemBytes += len(e.Item)
	}
	return s, nil
}

// ChunkLen returns the bytes from an offset to the end of the cells, which lie row after
// row, each a fingerprint and a count of 32 bits, little-endian. Outside them it is zero.
func (s *Sketch) ChunkLen(offset int) int { return paged.ChunkLen(s.cells.Arrays, offset) }

// ViewChunk returns up to limit bytes of the cells, for reading only, until s changes.
func (s *Sketch) ViewChunk(offset, limit int) []byte {
	return paged.ViewChunk(s.cells.Arrays, offset, limit)
}

// AdoptChunk writes back what [Sketch.ViewChunk] returned. It may keep the chunk.
func (s *Sketch) AdoptChunk(offset int, chunk []byte) error {
	return paged.AdoptChunk(&s.cells.Owner, s.cells.Arrays, offset, chunk)
}
