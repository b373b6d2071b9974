//go:build unix

package simd

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestWeightedSumAgreesWithPlainArithmetic(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r, le, outcomes := seeded.Rand(t), binary.LittleEndian, map[bool]int{}
		for round := range 400 {
			sums, terms := make([]int64, r.IntN(70)), make([]Term, r.IntN(4))
			for i := range terms {
				weights := []int64{1, 1, 3, 0, -1, 1 << 33, r.Int64()}
				terms[i] = Term{fenced(t, 4*len(sums), round%2 == 0), weights[r.IntN(len(weights))]}
				for at := range sums {
					count := r.Uint32() >> (8 * min(r.IntN(30), 3)) // rarely large, so that one lane alone overflows
					le.PutUint32(terms[i].Counters[4*at:], count)
					sums[at] += int64(count) * terms[i].Weight
				}
			}
			want, fits := []byte{}, true
			for _, sum := range sums {
				want, fits = le.AppendUint32(want, uint32(sum)), fits && uint64(sum) <= math.MaxUint32
			}
			dst := fenced(t, len(want), false)
			if len(terms) > 0 && round%3 == 0 {
				dst = terms[len(terms)-1].Counters
			}
			require.Equal(t, fits, WeightedSum(dst, terms), "round %d", round)
			require.Equal(t, want, dst, "round %d", round)
			outcomes[fits]++
		}
		require.Greater(t, min(outcomes[true], outcomes[false]), 100)
		require.Panics(t, func() { WeightedSum(make([]byte, 64), []Term{{make([]byte, 60), 1}}) })
	})
}
