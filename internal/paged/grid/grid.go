// Package grid provides what the Count-Min and Top-K sketches are built on: rows of
// cells, with one cell in each row for any item. Clones share memory.
package grid

import (
	"errors"
	"math"

	"github.com/bitloom/bitloom/internal/cow"
	"github.com/bitloom/bitloom/internal/murmur2"
	"github.com/bitloom/bitloom/internal/paged"
	"github.com/bitloom/bitloom/internal/simd"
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
}

// New returns a grid whose cells have a size that divides a page. If admit is not nil,
// New first asks it for the grid's memory plus extra bytes, and gives up with its error.
func New(width, depth, cellSize, extra int, admit func(bytes int) error) (Grid, error) {
	switch {
	case width < 1:
		return Grid{}, ErrWidth
	case width > math.MaxUint32 || depth > paged.MaxLen/cellSize/width:
		return Grid{}, ErrTooLarge
	case depth < 1 || depth > MaxDepth:
		return Grid{}, ErrDepth
	}
	length := width * depth * cellSize
	if admit != nil {
		if err := admit(paged.Footprint(length) + extra); err != nil {
			return Grid{}, err
		}
	}
	return Grid{bytes: paged.New(length), width: width, depth: depth, cellSize: cellSize}, nil
}

// Width returns the number of cells in a row.
func (g *Grid) Width() int { return g.width }

// Depth returns the number of rows.
func (g *Grid) Depth() int { return g.depth }

// Len returns the bytes of all cells.
func (g *Grid) Len() int { return g.bytes.Len() }

// Size returns the heap bytes that g holds once all of it has been written.
func (g *Grid) Size() int { return paged.Footprint(g.Len()) }

// Locate returns the offset of an item's cell in a row.
func (g *Grid) Locate(item []byte, row int) int {
	column := murmur2.Sum32(item, uint32(row)) % uint32(g.width)
	return (row*g.width + int(column)) * g.cellSize
}

// View returns, for reading only, the bytes from an offset to the end of its page.
func (g *Grid) View(offset int) []byte { return g.bytes.Span(offset, paged.PageSize) }

// Edit is View for bytes that may be written.
func (g *Grid) Edit(offset int) []byte {
	if !g.bytes.Claimed(&g.Owner, offset) {
		g.bytes.Claim(&g.Owner, offset)
	}
	return g.View(offset)
}

// Prefetch starts loading an item's cells, if that pays.
func (g *Grid) Prefetch(item []byte) {
	const mostRows = 16
	if g.bytes.OutgrowsCache() {
		for row := range min(g.depth, mostRows) {
			simd.Prefetch(g.bytes.At(g.Locate(item, row)))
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
	g.bytes = paged.Array{}
}

// Arrays yields g's one array, for the chunk functions of package paged.
func (g *Grid) Arrays(yield func(*paged.Array) bool) { yield(&g.bytes) }
