// Package topk keeps the k most frequent items of a stream, with the HeavyKeeper
// algorithm (Gong and others, 2018).
//
// A sketch is rows of cells, each a fingerprint and a count, and a heap of the k
// leaders. An item counts up its cell in each row if the cell is free or its own.
// Otherwise it decrements the count, with a chance of decay^count, and takes the cell
// at zero. So rare items soon lose their cells while frequent ones keep theirs, and a
// count may be too low but is hardly ever too high.
//
// The cells and the heap are those of RedisBloom's TOPK commands. The chances are drawn
// from a generator that is part of the sketch, so equal sketches given the same items
// stay equal, on any machine. A Sketch may be read from several goroutines, but not
// while it is written.
package topk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/murmur2"
	"github.com/bitloom/bitloom/internal/base/paged/grid"
)

const (
	// MaxK bounds the search for an item among the leaders.
	MaxK = 100_000
	// MaxDepth is the most rows that a sketch may have.
	MaxDepth = grid.MaxDepth

	cellSize        = 8
	fingerprintSeed = 1919
)

// Errors of [New].
var (
	ErrK        = errors.New("topk: k is out of range")
	ErrDecay    = errors.New("topk: decay is out of range")
	ErrWidth    = grid.ErrWidth
	ErrDepth    = grid.ErrDepth
	ErrTooLarge = grid.ErrTooLarge
)

// ErrUnusable reports a sketch that is a zero value or has been released. A method
// that returns no error panics with it.
var ErrUnusable = errors.New("topk: sketch was not made by New, or has been released")

// A Budget is an optional last argument for a program that limits its memory. It is
// asked before an allocation, and its error ends the call with nothing changed.
// It is not kept. A nil Budget allows everything.
type Budget func(bytes int) error

var le = binary.LittleEndian

// A Shape is what a sketch is made with.
type Shape struct {
	K            int     // how many items to keep
	Width, Depth int     // cells in a row, and rows
	Decay        float64 // above 0 and at most 1; 0.9 is usual
}

// A Sketch is a Top-K sketch. Make one with [New] or [Sketch.UnmarshalBinary].
type Sketch struct {
	cells     grid.Grid
	leaders   heap
	stamp     cow.Stamp // of the leaders
	itemBytes int
	decayer   decayer
}

// New returns an empty sketch.
func New(shape Shape, budgets ...Budget) (*Sketch, error) {
	if shape.K < 1 || shape.K > MaxK {
		return nil, fmt.Errorf("%w: %d is not from 1 to %d", ErrK, shape.K, MaxK)
	}
	if valid := shape.Decay > 0 && shape.Decay <= 1; !valid {
		return nil, fmt.Errorf("%w: %v is not above 0 and at most 1", ErrDecay, shape.Decay)
	}
	cells, err := grid.New("topk", shape.Width, shape.Depth, cellSize, overhead(shape.K), budgets)
	if err != nil {
		return nil, err
	}
	return &Sketch{cells: cells, leaders: make(heap, shape.K), decayer: newDecayer(shape.Decay)}, nil
}

func overhead(k int) int { return int(unsafe.Sizeof(Sketch{})) + k*int(unsafe.Sizeof(Entry{})) }

// Add counts n more occurrences of an item. If that pushes another item out of the
// top k, it returns that item, for reading only.
func (s *Sketch) Add(item []byte, n uint32) (expelled []byte, ok bool) {
	s.mustBeUsable()
	entry := Entry{Fingerprint: murmur2.Sum32(item, fingerprintSeed)}
	if n == 1 {
		entry.Count = s.addOne(item, entry.Fingerprint)
	} else {
		entry.Count = s.addToCells(item, entry.Fingerprint, n)
	}
	if entry.Count < s.leaders[0].Count {
		return nil, false
	}
	if !s.cells.Owner.Owns(s.stamp) {
		s.leaders, s.stamp = slices.Clone(s.leaders), s.cells.Owner.Stamp()
	}
	if at := s.leaders.find(item, entry.Fingerprint); at >= 0 {
		entry.Item = s.leaders[at].Item
		s.leaders.replace(at, entry)
		return nil, false
	}
	last := s.leaders[0]
	entry.Item = bytes.Clone(item)
	s.leaders.replace(0, entry)
	s.itemBytes += len(item) - len(last.Item)
	return last.Item, !last.vacant()
}

// Contains reports whether an item is among the top k.
func (s *Sketch) Contains(item []byte) bool {
	s.mustBeUsable()
	return s.leaders.find(item, murmur2.Sum32(item, fingerprintSeed)) >= 0
}

// Count estimates the occurrences of an item. As in RedisBloom, it is zero for one of
// the top k whose cells have all been worn below the least count in the list.
func (s *Sketch) Count(item []byte) (count uint32) {
	s.mustBeUsable()
	fingerprint := murmur2.Sum32(item, fingerprintSeed)
	for offset := range s.cells.Cells(item) {
		if holder, held := (*cell)(s.cells.View(offset)).load(); holder == fingerprint {
			count = max(count, held)
		}
	}
	if count > 0 && count < s.leaders[0].Count && s.Contains(item) {
		return 0
	}
	return count
}

// List returns the top k, the most frequent first. Their items are for reading only.
func (s *Sketch) List() []Entry {
	s.mustBeUsable()
	// Plain numbers sort many times faster than entries do, and the places keep ties in order.
	ranks := make([]uint64, 0, len(s.leaders))
	for place, e := range s.leaders {
		if e.Count != 0 {
			ranks = append(ranks, uint64(^e.Count)<<32|uint64(place))
		}
	}
	slices.Sort(ranks)
	list := make([]Entry, len(ranks))
	for i, rank := range ranks {
		list[i] = s.leaders[uint32(rank)]
	}
	return list
}

// Shape returns what s was made with.
func (s *Sketch) Shape() Shape {
	return Shape{K: len(s.leaders), Width: s.cells.Width(), Depth: s.cells.Depth(), Decay: s.decayer.decay()}
}

func (s *Sketch) mustBeUsable() {
	if !s.cells.Usable() {
		panic(ErrUnusable)
	}
}

// Prefetch starts loading the cells that adding or counting an item will need.
func (s *Sketch) Prefetch(item []byte) { s.cells.Prefetch(item) }

// Size returns the heap bytes that s holds, with those that it shares or has yet to
// write. Adding an item raises it by no more than the item's length.
func (s *Sketch) Size() int { return overhead(len(s.leaders)) + s.itemBytes + s.cells.Size() }

// Clone returns an independent sketch with the same contents. The two share memory
// until either writes to it, and may be used on different goroutines.
func (s *Sketch) Clone() *Sketch {
	clone := *s
	clone.cells = s.cells.Clone()
	return &clone
}

// Release ends the life of s, which spares its clones some copying. It is optional.
func (s *Sketch) Release() { s.cells.Release() }
