package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/murmur2"
)

func requireSameSums(t *testing.T, r *rand.Rand, items [][]byte) {
	t.Helper()
	seeds := make([]uint64, len(items)+1)
	for i := range seeds {
		seeds[i] = r.Uint64()
	}
	want := slices.Clone(seeds)
	for i, item := range items {
		want[i] = murmur2.Sum64(item, seeds[i])
	}
	Murmur64(seeds, items)
	require.Equal(t, want, seeds)
}

func TestMurmur64AgreesWithOneItemAtATime(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		source := rand.NewChaCha8([32]byte{})
		r, data := rand.New(source), make([]byte, 1000)
		_, _ = source.Read(data)
		for n := range 600 {
			items, longest := make([][]byte, n%70), []int{8, 9, 24, 257, 300}[r.IntN(5)]
			for i := range items {
				if r.IntN(20) > 0 { // the others are nil
					items[i] = data[r.IntN(500):][:r.IntN(longest)]
				}
			}
			requireSameSums(t, r, items)
		}
	})
}

func BenchmarkMurmur64(b *testing.B) {
	items, seeds := make([][]byte, 512), make([]uint64, 512)
	for i := range items {
		items[i] = make([]byte, 11)
	}
	best := level
	defer func() { level = best }()
	for _, level = range levels {
		b.Run(level.String(), func(b *testing.B) {
			for b.Loop() {
				Murmur64(seeds, items)
			}
		})
	}
}
