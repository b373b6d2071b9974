package countmin

import (
	"math"

	"github.com/bitloom/bitloom/pkg/storage"
)

// A Layout is all of a sketch but its counters.
type Layout struct {
	Width, Depth int
	Total        uint64
}

// Layout returns the layout of s.
func (s *Sketch) Layout() Layout {
	return Layout{Width: s.Width(), Depth: s.Depth(), Total: uint64(s.total)}
}

// LoadLayout is [New] for a saved sketch, whose counters are then filled in through
// [Sketch.Storage].
func LoadLayout(layout Layout, budgets ...Budget) (*Sketch, error) {
	s, err := New(layout.Width, layout.Depth, budgets...)
	if err == nil {
		s.total = int64(min(layout.Total, math.MaxInt64))
	}
	return s, err
}

// Storage gives direct access to the counters, which lie row after row, little-endian.
func (s *Sketch) Storage() storage.Chunks { return s.counters.Chunks() }
