package topk

import (
	"fmt"

	"github.com/bitloom/bitloom/pkg/storage"
)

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
	return Layout{Shape: s.Shape(), Heap: s.leaders, Seed: s.decayer.state}
}

// LoadLayout is [New] for a saved sketch, whose cells are then filled in through
// [Sketch.Storage]. The sketch keeps the layout's items.
func LoadLayout(l Layout, budgets ...Budget) (*Sketch, error) {
	if len(l.Heap) != l.K {
		return nil, fmt.Errorf("%w: %d, with a heap of %d places", ErrK, l.K, len(l.Heap))
	}
	s, err := New(l.Shape, budgets...)
	if err != nil {
		return nil, err
	}
	s.decayer.state = l.Seed
	for at, e := range l.Heap {
		s.leaders[at] = e
		s.itemBytes += len(e.Item)
	}
	return s, nil
}

// Storage gives direct access to the cells, which lie row after row. Each is a
// fingerprint and a count of 32 bits, little-endian.
func (s *Sketch) Storage() storage.Chunks { return s.cells.Chunks() }
