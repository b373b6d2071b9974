// Package grid provides what the Count-Min and Top-K sketches are built on: rows of
// cells, with one cell in each row for any item. Clones share memory.
package grid

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/murmur2"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// MaxDepth bounds the work for one item, which is hashed once for each row.
const MaxDepth = 1024

// Errors of New.
var (
	ErrWidth    = errors.New("width is not positive")
	ErrDepth    = errors.New("depth is out of range")
	ErrTooLarge = errors.New("sketch is too large")
)

// A Grid is rows of cells, laid end to end and all zero at first.
type Grid struct {
	// Owner may also stamp other parts of the structure that holds the grid.
	Owner                  cow.Owner
	bytes                  paged.Array
	width, depth, cellSize int
	reciprocal             uint64 // of the width
}

// New returns a grid whose cells have a size that divides a page, for the package with
// the given name. It first asks the budgets for the grid's memory plus extra bytes.
func New[Budget ~func(bytes int) error](name string, width, depth, cellSize, extra int, budgets []Budget) (Grid, error) {
	switch {
	case width < 1:
		return Grid{}, fmt.Errorf("%s: %w: %d", name, ErrWidth, width)
	case width > math.MaxUint32 || depth > paged.MaxLen/cellSize/width:
		return Grid{}, fmt.Errorf("%s: %w: %d rows of %d", name, ErrTooLarge, depth, width)
	case depth < 1 || depth > MaxDepth:
		return Grid{}, fmt.Errorf("%s: %w: %d is not from 1 to %d", name, ErrDepth, depth, MaxDepth)
	}
	length := width * depth * cellSize
	if err := paged.Ask(budgets, paged.Footprint(length)+extra); err != nil {
		return Grid{}, err
	}
	reciprocal := math.MaxUint64/uint64(width) + 1
	return Grid{bytes: paged.New(length), width: width, depth: depth, cellSize: cellSize, reciprocal: reciprocal}, nil
}

// Width returns the number of cells in a row.
func (g *Grid) Width() int { return g.width }

// Depth returns the number of rows.
func (g *Grid) Depth() int { return g.depth }

// Len returns the bytes of all cells.
func (g *Grid) Len() int { return g.bytes.Len() }

// Size returns the heap bytes that g holds once all of it has been written.
func (g *Grid) Size() int { return paged.Footprint(g.Len()) }

// room holds the offsets for a grid of the usual depth.
type room [8]int

// locate returns the offsets of an item's cells in as many rows from first on as fit the room.
func (g *Grid) locate(room *room, item []byte, first int) []int {
	offsets := room[:min(len(room), g.depth-first)]
	for i := 0; i < len(offsets); i += 4 {
		row := first + i
		a, b, c, d := murmur2.FourSums32(item, uint32(row))
		room[i], room[i+1], room[i+2], room[i+3] = g.offset(row, a), g.offset(row+1, b), g.offset(row+2, c), g.offset(row+3, d)
	}
	return offsets
}

// offset takes the hash modulo the width without dividing (Lemire and others, 2019).
func (g *Grid) offset(row int, hash uint32) int {
	column, _ := bits.Mul64(g.reciprocal*uint64(hash), uint64(g.width))
	return (row*g.width + int(column)) * g.cellSize
}

// Cells yields the offset of an item's cell in each row.
func (g *Grid) Cells(item []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		var room room
		for first := 0; first < g.depth; first += len(room) {
			for _, offset := range g.locate(&room, item, first) {
				if !yield(offset) {
					return
				}
			}
		}
	}
}

// View returns, for reading only, the bytes from an offset to the end of its page.
func (g *Grid) View(offset int) []byte { return g.bytes.From(offset) }

// Edit is View for bytes that may be written.
func (g *Grid) Edit(offset int) []byte {
	if !g.Editable(offset) {
		g.bytes.Claim(&g.Owner, offset)
	}
	return g.View(offset)
}

// Editable reports whether View's bytes may be written, for a loop that cannot afford to call Edit.
func (g *Grid) Editable(offset int) bool { return g.bytes.Claimed(&g.Owner, offset) }

// Prefetch starts loading an item's first cells, if that pays.
func (g *Grid) Prefetch(item []byte) {
	if g.bytes.OutgrowsCache() {
		for _, offset := range g.locate(new(room), item, 0) {
			simd.Prefetch(g.bytes.At(offset))
		}
	}
}

// Clone returns an independent grid. The two share each page until either writes to it.
func (g *Grid) Clone() Grid {
	clone := *g
	clone.Owner, clone.bytes = g.Owner.Fork(), g.bytes.Clone()
	return clone
}

// Release ends g's life, so that its clones need not copy what they shared with it.
func (g *Grid) Release() {
	g.Owner.Leave()
	*g = Grid{}
}

// Usable reports whether g came from New and has not been released.
func (g *Grid) Usable() bool { return g.depth > 0 }

// Chunks gives access to the bytes of all cells.
func (g *Grid) Chunks() paged.Chunks {
	return paged.Chunks{Owner: &g.Owner, Arrays: func(yield func(*paged.Array) bool) { yield(&g.bytes) }}
}
