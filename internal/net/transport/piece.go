package transport

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// pieceOverhead is what a piece costs besides its contents.
const pieceOverhead = 80

// A piece is bytes or a stream that waits in an Outbox.
type piece struct {
	bytes  []byte
	block  *block // that holds the bytes, if any does
	stream resp.Stream
	size   int // in memory
	sent   int
}

// Long replies wait in blocks, because fresh memory costs more than sending it does.
type block [DrainSize]byte

var blocks scratch.Pool[block]

func bytesPiece(p []byte) piece { return piece{bytes: p, size: len(p) + pieceOverhead} }

// copyOf takes at most a block of bytes.
func copyOf(p []byte) piece {
	if len(p) <= len(block{})/2 {
		return bytesPiece(bytes.Clone(p))
	}
	b := blocks.Get()
	copied := bytesPiece(b[:copy(b[:], p)])
	copied.block = b
	return copied
}

// isOpaque reports whether p can only be written whole, by a goroutine that may wait.
func (p *piece) isOpaque() bool {
	_, isView := p.stream.(resp.View)
	return p.stream != nil && !isView
}

func (p *piece) length() int {
	if view, ok := p.stream.(resp.View); ok {
		return view.Len()
	}
	return len(p.bytes)
}

// span is [resp.View.Span] for any piece that is not opaque.
func (p *piece) span(at int, room []byte) (span []byte, built bool) {
	if view, ok := p.stream.(resp.View); ok {
		return view.Span(at, room)
	}
	return p.bytes[at:], false
}

func (p *piece) release() {
	if p.stream != nil {
		p.stream.Release()
	}
	if p.block != nil {
		invariants.Poison(p.block[:])
		blocks.Put(p.block)
	}
}
