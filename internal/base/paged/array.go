// Package paged provides a byte array of fixed length whose clones share memory.
//
// The bytes are split into pages. A clone copies only the directory of pages,
// and a writer copies a shared page before it changes it. A page that was never
// written takes no memory, so making a large array is quick.
package paged

import (
	"math"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const (
	// PageSize is a multiple of the Go allocator's page, so none of it is lost
	// to rounding. A larger page would shrink the directory but slow the first
	// write after a clone.
	PageSize  = 1 << pageShift
	pageShift = 16

	// MaxLen is the length of the longest Array. It leaves room to add up the
	// bits of many arrays without overflow.
	MaxLen = 1 << 40
)

// blank is the stamp of a page that was never written. No Owner has it.
const blank cow.Stamp = math.MaxUint64

// zeros is what every blank page reads.
var zeros [PageSize]byte

// An Array is a sequence of bytes, all zero at first. Methods that write take
// the Owner of the structure that holds the array.
type Array struct {
	pages []Page
	len   int
}

// A Page is an entry of an array's directory. Assembly relies on its layout.
type Page struct {
	data  []byte
	stamp cow.Stamp
}

// New returns an array of n bytes, at most MaxLen.
func New(n int) Array {
	pages := make([]Page, pageCount(n))
	for i := range pages {
		pages[i] = Page{data: zeros[:min(PageSize, n-i*PageSize)], stamp: blank}
	}
	return Array{pages: pages, len: n}
}

// Footprint returns the heap bytes that an array of n bytes holds once all its
// pages have been written.
func Footprint(n int) int { return n + pageCount(n)*int(unsafe.Sizeof(Page{})) }

func pageCount(n int) int { return (n + PageSize - 1) / PageSize }

// Len returns the number of bytes in a.
func (a *Array) Len() int { return a.len }

// Clone returns an array that shares a's pages. The caller forks its Owner.
func (a *Array) Clone() Array { return Array{pages: slices.Clone(a.pages), len: a.len} }

// At returns the address of byte i, for reading only.
func (a *Array) At(i int) *byte { return &a.pages[i>>pageShift].data[i&(PageSize-1)] }

// Directory returns the first of a's pages, for a kernel that does what At does.
func (a *Array) Directory() *Page { return unsafe.SliceData(a.pages) }

// From returns, for reading only, the bytes from i to the end of its page.
func (a *Array) From(i int) []byte { return a.pages[i>>pageShift].data[i&(PageSize-1):] }

// Span returns, for reading only, the n bytes from i on, or as many of them as
// lie on one page.
func (a *Array) Span(i, n int) []byte {
	rest := a.From(i)
	return rest[:min(n, len(rest))]
}

// Writable returns the address of byte i, which no clone can see.
func (a *Array) Writable(owner *cow.Owner, i int) *byte {
	if !a.Claimed(owner, i) {
		a.Claim(owner, i)
	}
	return a.At(i)
}

// Claimed reports whether byte i may be written through At. With Claim it
// spells out Writable for a loop that cannot afford a call.
func (a *Array) Claimed(owner *cow.Owner, i int) bool {
	return a.pages[i>>pageShift].stamp == owner.Stamp()
}

// Claim makes the page of byte i the owner's alone, by copying it if it must.
func (a *Array) Claim(owner *cow.Owner, i int) {
	p := &a.pages[i>>pageShift]
	switch {
	case p.stamp == blank:
		cow.Copying()
		p.data = make([]byte, len(p.data))
	case !owner.Owns(p.stamp):
		cow.Copying()
		p.data = slices.Clone(p.data)
	}
	p.stamp = owner.Stamp()
}

// NonZero yields the index and value of each byte that is not zero, and spends
// no time on blank pages. The loop may change the bytes that it has been given.
func (a *Array) NonZero(yield func(int, byte) bool) {
	for n, p := range a.pages {
		if p.stamp == blank {
			continue
		}
		for i, b := range p.data {
			if b != 0 && !yield(n*PageSize+i, b) {
				return
			}
		}
	}
}

// OutgrowsCache reports whether a is large enough for prefetching to pay.
func (a *Array) OutgrowsCache() bool { return len(a.pages) > 4 }

// Share returns the sum of count over a sample of a, for each byte of the sample. The
// sample is evenly spread, and is about 256 KiB in all if so many arrays each give one.
func (a *Array) Share(arrays int, count func(span []byte) int) float64 {
	const sampleLen, spanLen = 256 << 10, 1 << 10
	counted, read, limit := 0, 0, max(sampleLen/arrays, spanLen)
	for at := 0; at < a.len; at += spanLen * (1 + a.len/limit) {
		span := a.Span(at, spanLen)
		counted, read = counted+count(span), read+len(span)
	}
	return float64(counted) / float64(read)
}
