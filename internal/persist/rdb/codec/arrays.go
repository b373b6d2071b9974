package codec

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/pkg/storage"
)

// An Array is the next of the arrays of a filter or a sketch. No chunk of it spans two pages.
type Array struct {
	chunks storage.Chunks
	start  int
}

// FirstArray returns the first array in chunks.
func FirstArray(chunks storage.Chunks) *Array { return &Array{chunks: chunks} }

// Len returns its length in bytes.
func (a Array) Len() int { return a.chunks.Len(a.start) }

// AppendRange appends bytes [from, to).
func (a Array) AppendRange(dst []byte, from, to int) []byte {
	return append(dst, a.chunks.View(a.start+from, to-from)...)
}

// CountRange counts the set bits at offsets [from, to).
func (a Array) CountRange(from, to int) int {
	return simd.PopCount(a.chunks.View(a.start+from/8, (to-from)/8))
}

// Array writes a, and moves it on to the next.
func (e *Encoder) Array(a *Array) {
	e.Byte(fieldString)
	e.longString(a)
	a.start += a.Len()
}

// Contents are the arrays of a filter that does not exist yet: it is made only once
// the data has borne out its sizes.
type Contents struct {
	arrays, total int
	pages         []page // those that are not all zeros
}

// Len returns the length of all the arrays.
func (c *Contents) Len() int { return c.total }

type page struct {
	offset int
	data   []byte
}

// Array reads the next array into c, and returns its length.
func (d *Decoder) Array(c *Contents) uint64 {
	const maxArrays = 1 << 11 // more than either kind of filter may have
	d.Check(c.arrays < maxArrays, "too many arrays in a filter")
	d.expect(fieldString)
	h := d.StringHeader(paged.MaxLen)
	d.Pieces(h, func(at int, piece []byte) {
		if d.Reserve(c.total+at+len(piece)) && !IsZero(piece) {
			c.pages = append(c.pages, page{c.total + at, bytes.Clone(piece)})
		}
	})
	c.arrays, c.total = c.arrays+1, c.total+h.Len
	return uint64(h.Len)
}

// Fill hands c to f, unless making that failed.
func (d *Decoder) Fill(f interface{ Storage() storage.Chunks }, err error, c *Contents) {
	if d.Fail(err); !d.OK() {
		return
	}
	chunks := f.Storage()
	for _, p := range c.pages {
		d.Fail(chunks.Adopt(p.offset, p.data))
	}
}

// ReserveErr is Reserve in the form that the engines take.
func (d *Decoder) ReserveErr(size int) error {
	d.Reserve(size)
	return d.err
}

// SizedArray reads an array that must have the given length.
func (d *Decoder) SizedArray(length int) *Contents {
	c := new(Contents)
	d.Check(d.Array(c) == uint64(length), "sketch of the wrong size")
	return c
}
