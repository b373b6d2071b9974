package paged

import (
	"errors"
	"iter"

	"github.com/bitloom/bitloom/internal/cow"
)

// Errors of WriteChunk.
var (
	ErrOffset  = errors.New("chunk starts outside the data")
	ErrOverrun = errors.New("chunk runs past the end of its array")
)

// ReadChunk returns a copy of up to limit bytes from an offset into the arrays
// laid end to end. A chunk never spans two arrays. It is nil if the offset lies
// outside them.
func ReadChunk(arrays iter.Seq[*Array], offset, limit int) []byte {
	a, i := locate(arrays, offset)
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

// ChunkLen returns the length of the longest chunk at an offset, or zero.
func ChunkLen(arrays iter.Seq[*Array], offset int) int {
	if a, i := locate(arrays, offset); a != nil {
		return a.len - i
	}
	return 0
}

// WriteChunk is the inverse of ReadChunk. It writes all of the chunk or nothing.
func WriteChunk(owner *cow.Owner, arrays iter.Seq[*Array], offset int, chunk []byte) error {
	a, i := locate(arrays, offset)
	if a == nil {
		return ErrOffset
	}
	if len(chunk) > a.len-i {
		return ErrOverrun
	}
	for len(chunk) > 0 {
		a.Claim(owner, i)
		n := copy(a.Span(i, len(chunk)), chunk)
		i, chunk = i+n, chunk[n:]
	}
	return nil
}

// KeepChunk blanks every page that holds none of the n bytes from an offset.
func KeepChunk(arrays iter.Seq[*Array], offset, n int) {
	for a := range arrays {
		for i := range a.pages {
			p := &a.pages[i]
			if offset >= len(p.data) || offset+n <= 0 {
				*p = page{data: zeros[:len(p.data)], stamp: blank}
			}
			offset -= len(p.data)
		}
	}
}

// locate returns the array that an offset falls in, and the index there.
func locate(arrays iter.Seq[*Array], offset int) (*Array, int) {
	if offset < 0 {
		return nil, 0
	}
	for a := range arrays {
		if offset < a.len {
			return a, offset
		}
		offset -= a.len
	}
	return nil, 0
}

// ViewChunk is ReadChunk without the copy: the bytes are for reading only, and end
// with their page at the latest.
func ViewChunk(arrays iter.Seq[*Array], offset, limit int) []byte {
	if a, i := locate(arrays, offset); a != nil {
		return a.Span(i, max(limit, 0))
	}
	return nil
}

// AdoptChunk is WriteChunk for a chunk that the caller gives up. If it is exactly a
// page, it becomes that page.
func AdoptChunk(owner *cow.Owner, arrays iter.Seq[*Array], offset int, chunk []byte) error {
	if a, i := locate(arrays, offset); a != nil && i%PageSize == 0 && len(chunk) == len(a.Span(i, PageSize)) {
		a.pages[i>>pageShift] = page{data: chunk, stamp: owner.Stamp()}
		return nil
	}
	return WriteChunk(owner, arrays, offset, chunk)
}
