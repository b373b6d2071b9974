package simd

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var bitKernelLengths = []int{0, 1, 7, 8, 255, 256, 257, 777, 8192}

// randomBits returns n unaligned bytes in which each bit is set with the given chance.
func randomBits(r *rand.Rand, n int, chance float64) []byte {
	p := make([]byte, n+1)[1:]
	for i := range 8 * n {
		if r.Float64() < chance {
			p[i/8] |= 1 << (i % 8)
		}
	}
	return p
}

func TestPopCountAgreesWithItsTwin(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for _, n := range bitKernelLengths {
			p := randomBits(r, n, 0.4)
			assert.Equal(t, popCountPortable(p), PopCount(p), "%d bytes", n)
			assert.Equal(t, 8*n, PopCount(bytes.Repeat([]byte{0xff}, n)))
		}
	})
}

func TestBooleanFollowsItsTruthTable(t *testing.T) {
	for op, want := range map[BoolOp]byte{And: 0x80, Or: 0xfe, Xor: 0x96, AndNot: 0x10, ExactlyOne: 0x16} {
		dst := []byte{0}
		count := Boolean(op, dst, []byte{0xf0}, []byte{0xcc}, []byte{0xaa})
		assert.Equal(t, want, dst[0], "operator %d", op)
		assert.Equal(t, PopCount(dst), count)
	}
}

func TestBooleanAgreesWithItsTwin(t *testing.T) {
	r := seeded.Rand(t)
	var groups [][][]byte
	for _, chance := range []float64{0.05, 0.5, 0.95} {
		group := make([][]byte, 2*sourcesPerPass+3)
		for i := range group {
			group[i] = randomBits(r, 8192, chance)
		}
		groups = append(groups, group)
	}
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for op := And; op <= ExactlyOne; op++ {
			for _, group := range groups {
				for _, n := range bitKernelLengths {
					for _, others := range []int{0, 1, 2, sourcesPerPass, sourcesPerPass + 1, len(group) - 1} {
						first, rest := group[0], group[1:1+others]
						want := bytes.Clone(first)
						count := booleanPortable(op, want[:n], first, rest, 0)

						got := bytes.Clone(first)
						require.Equal(t, count, Boolean(op, got[:n], got, rest...))
						require.True(t, bytes.Equal(want, got), "operator %d, %d bytes, %d others", op, n, others)
					}
				}
			}
		}
	})
}

func TestJoinAgreesWithBoolean(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for op := And; op <= ExactlyOne; op++ {
			for _, n := range bitKernelLengths {
				got, source := randomBits(r, n+9, 0.5), randomBits(r, n, 0.5)
				want := bytes.Clone(got)
				Boolean(op, want[:n], want, source)
				Join(op, got, source)
				require.Equal(t, want, got, "operator %d, %d bytes", op, n)
			}
		}
	})
}

func TestBooleanRefusesAShortSource(t *testing.T) {
	long, short := make([]byte, 512), make([]byte, 511)
	assert.Panics(t, func() { Boolean(Or, long, short) })
	assert.Panics(t, func() { Boolean(Or, long, long, short) })
}
