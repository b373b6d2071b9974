package bitmap

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A model is a Bitmap done the obvious way.
type model []byte

func (m *model) grow(n int) {
	*m = append(*m, make([]byte, max(0, n-len(*m)))...)
}

func (m *model) get(offset int) bool {
	return offset/8 < len(*m) && (*m)[offset/8]>>(7-offset%8)&1 == 1
}

func (m *model) set(offset int, on bool) {
	m.grow(offset/8 + 1)
	if m.get(offset) != on {
		(*m)[offset/8] ^= 1 << (7 - offset%8)
	}
}

func (m *model) count(from, to int) (count int) {
	for to = min(to, 8*len(*m)); from < to; from++ {
		if from%8 == 0 && from+8 <= to {
			count += bits.OnesCount8((*m)[from/8])
			from += 7
		} else if m.get(from) {
			count++
		}
	}
	return count
}

func (m *model) find(on bool, from, to int) int {
	for to = min(to, 8*len(*m)); from < to; from++ {
		if m.get(from) == on {
			return from
		}
		if b := (*m)[from/8]; b == 0 || b == 0xff {
			from |= 7
		}
	}
	return -1
}

func (m *model) field(offset, width int) (value uint64) {
	for i := range width {
		value = value<<1 | uint64(oneIf(m.get(offset+i)))
	}
	return value
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomBytes returns n bytes whose chunks are of every kind, and near every limit.
func randomBytes(r *rand.Rand, n int) []byte {
	p := make([]byte, n)
	for piece := range slices.Chunk(p, chunkBytes) {
		flips := pick(r, 0, 0, 1, 5, 40, maxBusyList, maxList, 2*maxList, 5*maxList)
		switch r.IntN(6) {
		case 0:
			copy(piece, ones[:])
		case 1:
			_, _ = rand.NewChaCha8([32]byte{byte(r.Uint32())}).Read(piece)
		}
		// Crowding the bits together makes lists overlap.
		span := min(len(piece), pick(r, 16, chunkBytes, chunkBytes))
		for range flips {
			piece[r.IntN(span)] ^= 1 << r.IntN(8)
		}
	}
	return p
}

// inAnyTier returns a Bitmap that holds p, and may have been repacked or frozen.
func inAnyTier(r *rand.Rand, p []byte) *Bitmap {
	b := FromBytes(p)
	toAnyTier(r, b)
	return b
}

func toAnyTier(r *rand.Rand, b *Bitmap) {
	if r.IntN(3) > 0 {
		repack(b)
	}
	if r.IntN(3) == 0 && b.Len() > maxFlat && b.long != nil {
		freeze(b)
	}
}

// requireSame checks the contents of b, and everything that b says about itself.
func requireSame(t *testing.T, want model, b *Bitmap) {
	t.Helper()
	require.Equal(t, len(want), b.Len())
	require.True(t, bytes.Equal(want, b.AppendRange(nil, 0, b.Len())), "the contents differ")
	require.Equal(t, want.count(0, 8*len(want)), b.Count())
	require.NoError(t, b.Check())
}
