package list

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

// pageSize is the most bytes in a page, unless it has only one element.
const pageSize = 4 << 10

// A page is a run of elements with free room on either side.
//
//	| room | length bytes htgnel | length bytes htgnel | room |
//	0      start                                       len    cap
//
// The length is a varint, and is repeated backwards so that either end can be read.
type page struct {
	buffer       []byte
	start, count int32
	// first is the position of its first element. Only differences mean anything, so
	// the left end can change without the other pages' knowing.
	first int
	stamp cow.Stamp
}

func (p *page) data() []byte { return p.buffer[p.start:] }
func (p *page) used() int    { return len(p.buffer) - int(p.start) }

func (p *page) room(end End) int {
	if end == Left {
		return int(p.start)
	}
	return cap(p.buffer) - len(p.buffer)
}

// freePages are whole pages that lists have given up.
var freePages scratch.Pool[[pageSize]byte]

// allocate returns an empty buffer with all the capacity of its size class.
func allocate(size int) []byte {
	if size <= pageSize && size > pageSize-pageSize/8 {
		return freePages.Get()[:0]
	}
	return slices.Grow([]byte(nil), size)
}

// moveTo puts the elements in buffer, which may be p's own, with all the room at one end.
func (p *page) moveTo(buffer []byte, end End) {
	data, start := p.data(), 0
	if end == Left {
		start = cap(buffer) - len(data)
	}
	p.buffer, p.start = buffer[:start+len(data)], int32(start)
	copy(p.data(), data)
}

// push needs the room for size, the element's encoded size.
func (p *page) push(end End, element []byte, size int) {
	if p.count++; end == Left {
		p.start, p.first = p.start-int32(size), p.first-1
		encode(p.data()[:size], element)
	} else {
		p.buffer = p.buffer[:len(p.buffer)+size]
		encode(p.buffer[len(p.buffer)-size:], element)
	}
}

// drop forgets n elements at one end. It writes no byte, so the buffer may be shared.
func (p *page) drop(end End, n int) {
	if end == Left {
		p.start, p.first = p.start+int32(p.offset(n)), p.first+n
	} else {
		p.buffer = p.buffer[:int(p.start)+p.offset(int(p.count)-n)]
	}
	p.count -= int32(n)
}

// cut removes the element between two offsets, by moving whichever side is shorter.
func (p *page) cut(from, to int) {
	if data := p.data(); from < len(data)-to {
		copy(data[to-from:], data[:from])
		p.start += int32(to - from)
	} else {
		copy(data[from:], data[to:])
		p.buffer = p.buffer[:len(p.buffer)-(to-from)]
	}
	p.count--
}

// offset returns where in the data the element with the given index starts.
func (p *page) offset(index int) (at int) {
	data := p.data()
	if index <= int(p.count)/2 {
		for range index {
			_, at = after(data, at)
		}
		return at
	}
	at = len(data)
	for range int(p.count) - index {
		_, at = before(data, at)
	}
	return at
}

func lengthSize(length int) int      { return (bits.Len(uint(length)|1) + 6) / 7 }
func encodedSize(element []byte) int { return len(element) + 2*lengthSize(len(element)) }

// encode fills dst, which has the element's encoded size.
func encode(dst, element []byte) {
	if n := len(element); n < 0x80 {
		dst[0], dst[1+n] = byte(n), byte(n)
		copy(dst[1:], element)
		return
	}
	n := binary.PutUvarint(dst, uint64(len(element)))
	copy(dst[n:], element)
	for i := range n {
		dst[len(dst)-1-i] = dst[i]
	}
}

// after returns the element that starts at an offset, and where it ends.
func after(data []byte, at int) (element []byte, end int) {
	length, n := int(data[at]), 1
	for ; data[at+n-1] >= 0x80; n++ {
		length += (int(data[at+n]) - 1) << (7 * n) // less the flag of the byte before
	}
	return data[at+n : at+n+length], at + length + 2*n
}

// before returns the element that ends at an offset, and where it starts.
func before(data []byte, at int) (element []byte, start int) {
	length, n := int(data[at-1]), 1
	for ; data[at-n] >= 0x80; n++ {
		length += (int(data[at-n-1]) - 1) << (7 * n)
	}
	return data[at-n-length : at-n], at - length - 2*n
}
