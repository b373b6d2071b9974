package order

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestNumbersOfAnySpreadAreSortedAsByComparing(t *testing.T) {
	r := seeded.Rand(t)
	edges := []float64{math.Inf(-1), -1, math.Copysign(0, -1), 0, 5e-324, 1, math.Nextafter(1, 2), math.Inf(1)}
	for name, draw := range map[string]func(i int) float64{
		"even":       func(int) float64 { return r.Float64() - 0.5 },
		"edges":      func(int) float64 { return edges[r.IntN(len(edges))] },
		"any size":   func(int) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2000)-1000) },
		"clustered":  func(int) float64 { return 1 + math.Ldexp(1, -r.IntN(53)) },
		"ascending":  func(i int) float64 { return float64(i) },
		"descending": func(i int) float64 { return -1.7e12 - float64(i) },
	} {
		for _, n := range []int{0, 1, 2, few, few + 1, 500, 20_000} {
			numbers := make([]float64, n)
			for i := range numbers {
				numbers[i] = draw(i)
			}
			want := slices.Sorted(slices.Values(numbers))
			Sort(numbers, func(x *float64) uint64 { return Number(*x) }, func(a, b *float64) int { return cmp.Compare(*a, *b) })
			require.True(t, slices.Equal(want, numbers), "%d numbers, %s", n, name)
		}
	}
}

func TestStringsAreSortedAsByComparingAfterTheirSharedPrefix(t *testing.T) {
	r := seeded.Rand(t)
	texts := [][]byte{[]byte("user:\x00"), []byte("user:\xff"), []byte("user:")}
	for range 3000 {
		texts = append(texts, strconv.AppendUint([]byte("user:"), r.Uint64()>>r.IntN(64), 10))
	}
	shared := texts[0]
	for _, text := range texts {
		shared = SharedPrefix(shared, text)
	}
	require.Equal(t, "user:", string(shared))
	require.Equal(t, "us", string(SharedPrefix(shared, []byte("us"))))
	want := slices.SortedFunc(slices.Values(texts), bytes.Compare)
	Sort(texts, func(p *[]byte) uint64 { return Text((*p)[len(shared):]) }, func(a, b *[]byte) int { return bytes.Compare(*a, *b) })
	require.Equal(t, want, texts)
}
