package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// sparseBytes has about one bit in 2^rarity set.
func sparseBytes(r *rand.Rand, n, rarity int) []byte {
	p := make([]byte, n)
	for i := range p {
		p[i] = 0xff
		for range rarity {
			p[i] &= byte(r.Uint32())
		}
	}
	return p
}

func TestAFunnelFindsEveryChainWithinItsWindow(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		var f Funnel
		for range 40 {
			width, steps, days, window := FunnelStrip*(1+r.IntN(3)), 1+r.IntN(5), 1+r.IntN(80), 1+r.IntN(1<<r.IntN(7))
			f.Reset(width, steps, days, window)
			took, rarity := make([][][]byte, days), 1+r.IntN(5)
			for day := range took {
				for range steps {
					took[day] = append(took[day], sparseBytes(r, width, rarity))
				}
				f.Advance(took[day], make([][]byte, steps))
			}
			for at := r.IntN(8); at < width; at += 1 + r.IntN(16) {
				want := make([]byte, steps)
				for start := range days {
					chains := make([]byte, steps)
					chains[0] = took[start][0][at]
					want[0] |= chains[0]
					for _, today := range took[start:min(start+window, days)] {
						for step := 1; step < steps; step++ {
							chains[step] |= chains[step-1] & today[step][at]
							want[step] |= chains[step]
						}
					}
				}
				for step := range steps {
					require.Equal(t, want[step], f.Reached(step)[at], "step %d of %d, in %d of %d days", step, steps, window, days)
				}
			}
		}
	})
}

func TestAFunnelRefusesADayThatDoesNotFit(t *testing.T) {
	var f Funnel
	row := make([]byte, FunnelStrip)
	require.Panics(t, func() { f.Advance(nil, nil) })
	f.Reset(len(row), 2, 1, 1)
	require.Panics(t, func() { f.Advance([][]byte{row}, make([][]byte, 1)) })
	require.Panics(t, func() { f.Advance([][]byte{row, row[1:]}, make([][]byte, 2)) })
	require.Panics(t, func() { f.Advance([][]byte{row, row}, nil) })
}
