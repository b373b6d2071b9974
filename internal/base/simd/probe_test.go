package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// edgesOf returns the numbers whose remainders modulo n are the easiest to get wrong.
func edgesOf(r *rand.Rand, n uint64) []uint64 {
	last, some := math.MaxUint64/n*n, r.Uint64()/n*n
	return []uint64{0, n - 1, n, last - 1, last, some - 1, some, some + n/2, 1<<63 - 1, 1 << 63, math.MaxUint64, r.Uint64()}
}

func TestReduceAgreesWithDivision(t *testing.T) {
	r := seeded.Rand(t)
	for range 2000 {
		n := 8 + r.Uint64N(1<<r.IntN(50))
		m := NewModulus(n)
		for _, x := range edgesOf(r, n) {
			require.Equal(t, x%n, m.Reduce(x))
		}
	}
}

func TestLocateAgreesWithDivision(t *testing.T) {
	const largest = 38 // a blank array of so many bits has a directory of 16 MiB
	array := paged.New(1<<largest/8 + 1)
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for range 2000 {
			n := 8 + r.Uint64N(1<<r.IntN(largest+1))
			m := NewModulus(n)
			next := edgesOf(r, n)[r.IntN(12):]
			p := Probes{Next: slices.Clone(next), Step: edgesOf(r, n)}
			for probe := range uint64(3) {
				want, got := make([]uint64, len(next)+1), make([]uint64, len(next)+1)
				for i := range next {
					want[i] = (next[i] + probe*p.Step[i]) % n
				}
				p.Locate(got, &array, &m)
				require.Equal(t, want, got, "modulo %d", n)
			}
			require.NotPanics(t, func() { PrefetchProbes(&array, &m, next[0], p.Step[0], r.IntN(20)) })
		}
	})
}

func TestSiftKeepsTheItemsWhoseBitIsSet(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for _, bytes := range []int{1, 3, 8, 1001, paged.PageSize, 3*paged.PageSize + 5} {
			array, n := paged.New(bytes), uint64(8*bytes)
			for i := range bytes {
				if i/paged.PageSize != 1 { // which stays blank
					*array.Writable(new(cow.Owner), i) = byte(r.Uint32())
				}
			}
			m := NewModulus(n)
			for items := range 100 {
				var p Probes
				want := Probes{[]uint64{}, []uint64{}, []uint64{}}
				for i := range items + 1 {
					next, step := edgesOf(r, n)[min(r.IntN(24), 11)], r.Uint64()
					p = Probes{append(p.Next, next), append(p.Step, step), append(p.Item, uint64(i))}
					if *array.At(int(next % n / 8))>>(next%8)&1 == 1 {
						want = Probes{append(want.Next, next+step), append(want.Step, step), append(want.Item, uint64(i))}
					}
				}
				p.Sift(make([]uint64, len(p.Next)), &array, &m)
				require.Equal(t, want, p)
			}
		}
	})
}
