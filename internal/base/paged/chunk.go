package paged

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// Errors of Chunks.Write and Chunks.Adopt.
var (
	ErrOffset  = errors.New("chunk starts outside the data")
	ErrOverrun = errors.New("chunk runs past the end of its array")
)

// Chunks addresses the arrays of a structure as if they were laid end to end.
// A chunk is a range of bytes that never spans two arrays.
type Chunks struct {
	Owner  *cow.Owner
	Arrays iter.Seq[*Array]
}

// Len returns the length of the longest chunk at an offset, or zero.
func (c Chunks) Len(offset int) int {
	if a, i := c.locate(offset); a != nil {
		return a.len - i
	}
	return 0
}

// Copy returns a copy of up to limit bytes from an offset. Outside the arrays it is nil.
func (c Chunks) Copy(offset, limit int) []byte {
	a, i := c.locate(offset)
	if a == nil || limit <= 0 {
		return nil
	}
	n := min(limit, a.len-i)
	chunk := make([]byte, 0, n)
	for len(chunk) < n {
		chunk = append(chunk, a.Span(i+len(chunk), n-len(chunk))...)
	}
	return chunk
}

// View is Copy without the copy: the bytes are for reading only, and end with their
// page at the latest.
func (c Chunks) View(offset, limit int) []byte {
	if a, i := c.locate(offset); a != nil {
		return a.Span(i, max(limit, 0))
	}
	return nil
}

// Write is the inverse of Copy. It writes all of the chunk or nothing.
func (c Chunks) Write(offset int, chunk []byte) error {
	a, i := c.locate(offset)
	if a == nil {
		return ErrOffset
	}
	if len(chunk) > a.len-i {
		return ErrOverrun
	}
	for len(chunk) > 0 {
		a.Claim(c.Owner, i)
		n := copy(a.Span(i, len(chunk)), chunk)
		i, chunk = i+n, chunk[n:]
	}
	return nil
}

// Adopt is Write for a chunk that the caller gives up. If it is exactly a page, it
// becomes that page.
func (c Chunks) Adopt(offset int, chunk []byte) error {
	if a, i := c.locate(offset); a != nil && i%PageSize == 0 && len(chunk) == len(a.Span(i, PageSize)) {
		a.pages[i>>pageShift] = Page{data: chunk, stamp: c.Owner.Stamp()}
		return nil
	}
	return c.Write(offset, chunk)
}

// Keep blanks every page that holds none of the n bytes from an offset.
func (c Chunks) Keep(offset, n int) {
	for p := range c.pages {
		if offset >= len(p.data) || offset+n <= 0 {
			*p = Page{data: zeros[:len(p.data)], stamp: blank}
		}
		offset -= len(p.data)
	}
}

// AppendAll appends every array to dst.
func (c Chunks) AppendAll(dst []byte) []byte {
	for p := range c.pages {
		dst = append(dst, p.data...)
	}
	return dst
}

// Fill is the inverse of AppendAll, for arrays that are new. A page of zeros stays blank.
func (c Chunks) Fill(data []byte) error {
	length := 0
	for a := range c.Arrays {
		length += a.len
	}
	if len(data) != length {
		return fmt.Errorf("it has %d bytes for arrays of %d", len(data), length)
	}
	for p := range c.pages {
		if piece := data[:len(p.data)]; !bytes.Equal(piece, p.data) {
			*p = Page{data: bytes.Clone(piece), stamp: c.Owner.Stamp()}
		}
		data = data[len(p.data):]
	}
	return nil
}

func (c Chunks) pages(yield func(*Page) bool) {
	for a := range c.Arrays {
		for i := range a.pages {
			if !yield(&a.pages[i]) {
				return
			}
		}
	}
}

// locate returns the array that an offset falls in, and the index there.
func (c Chunks) locate(offset int) (*Array, int) {
	if offset < 0 {
		return nil, 0
	}
	for a := range c.Arrays {
		if offset < a.len {
			return a, offset
		}
		offset -= a.len
	}
	return nil, 0
}
