package bitmap

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

const (
	chunkBits  = 1 << 16
	chunkBytes = chunkBits / 8
)

// A block is the bytes of one chunk.
type block [chunkBytes]byte

// These are never written. ones backs every full chunk.
var (
	flatOnes = bytes.Repeat([]byte{0xff}, maxFlat)
	ones     = (*block)(flatOnes)
	zeros    block
)

// blocks are recycled because fresh memory costs more than combining it does.
var blocks scratch.Pool[block]

// newBlock returns a block with arbitrary contents.
func newBlock() *block { return blocks.Get() }

func (b *block) recycle() {
	invariants.Poison(b[:])
	blocks.Put(b)
}

func (b *block) has(offset uint16) bool { return b[offset/8]&bitMask(offset) != 0 }
