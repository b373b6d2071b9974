package transport

import "github.com/bitloom/bitloom/internal/base/scratch"

const (
	// maxBatch keeps one system call from holding up other clients for long.
	maxBatch = 1 << 20
	maxSpans = 256
	// minBorrowed is the shortest span that the kernel gathers for less than a copy costs.
	minBorrowed = 1 << 10
)

// A batch is the bytes of one write. It borrows long spans from the pieces, and copies the rest.
type batch struct {
	spans   [][]byte
	size    int
	borrows bool
	room    *block
	used    int // of room
	joined  int // how many of those bytes are the last span
}

var batches scratch.Pool[batch]

// newBatch returns an empty batch. One that does not borrow never has more than one span.
func newBatch(borrows bool) *batch {
	b := batches.Get()
	b.borrows, b.room = borrows, blocks.Get()
	return b
}

func (b *batch) release() {
	blocks.Put(b.room)
	clear(b.spans)
	*b = batch{spans: b.spans[:0]}
	batches.Put(b)
}

// add takes what fits of the pieces, up to the first opaque one, and reports whether that was all.
func (b *batch) add(pieces ...piece) (whole bool) {
	for _, p := range pieces {
		if p.isOpaque() {
			return false
		}
		for at := p.sent; at < p.length(); {
			if b.size == maxBatch || b.used == len(b.room) || len(b.spans) == maxSpans {
				return false
			}
			at += b.addSpan(p.span(at, b.room[b.used:]))
		}
	}
	return true
}

// addSpan returns how many bytes it took. A span that was built lies at the start of the free room.
func (b *batch) addSpan(span []byte, built bool) (n int) {
	n = min(len(span), maxBatch-b.size)
	if b.borrows && !built && n >= minBorrowed {
		b.spans, b.joined = append(b.spans, span[:n]), 0
	} else {
		if !built {
			n = copy(b.room[b.used:], span[:n])
		}
		if b.joined > 0 {
			b.spans = b.spans[:len(b.spans)-1]
		}
		b.used, b.joined = b.used+n, b.joined+n
		b.spans = append(b.spans, b.room[b.used-b.joined:b.used])
	}
	b.size += n
	return n
}
