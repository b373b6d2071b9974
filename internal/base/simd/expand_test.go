//go:build unix

package simd

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestExpandUndoesCompressWithinTheirStrings(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for round := range 100 {
			n, atStart, percent := ExpandUnit*(1+r.IntN(128)), round%2 == 0, []int{0, 3, 30, 70, 100}[round%5]
			src, wantFlags, wantValues := fenced(t, n, atStart), make([]byte, n/8), []byte{}
			for i := range src {
				if r.IntN(100) < percent {
					src[i] = byte(1 + r.IntN(255))
					wantFlags[i/8] |= 1 << (i % 8)
					wantValues = append(wantValues, src[i])
				}
			}
			flags, values := fenced(t, n/8, atStart), fenced(t, n, atStart)
			require.Equal(t, wantValues, values[:Compress(flags, values, src)])
			require.Equal(t, wantFlags, flags)

			dst, padded := fenced(t, n, atStart), fenced(t, len(wantValues)+ExpandSlack, atStart)
			copy(dst, bytes.Repeat([]byte{0xaa}, n))
			copy(padded, append(wantValues, dst[:ExpandSlack]...))
			Expand(dst, flags, padded)
			require.Equal(t, src, dst)
			for i := range dst {
				dst[i] = byte(r.Uint32())
				src[i] |= dst[i]
			}
			ExpandOr(dst, flags, padded)
			require.Equal(t, src, dst)
			require.Panics(t, func() { Expand(dst, flags, padded[1:]) })
		}
	})
}
