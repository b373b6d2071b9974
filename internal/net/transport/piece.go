package transport

import (
	"bufio"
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
	size   int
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

func (p piece) writeTo(w *bufio.Writer) (err error) {
	if p.stream != nil {
		_, err = p.stream.WriteTo(w)
	} else {
		_, err = w.Write(p.bytes)
	}
	return err
}

func (p piece) release() {
	if p.stream != nil {
		p.stream.Release()
	}
	if p.block != nil {
		invariants.Poison(p.block[:])
		blocks.Put(p.block)
	}
}
