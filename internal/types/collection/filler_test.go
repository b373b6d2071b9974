package collection

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFillerBuildsWhatPutDoes(t *testing.T) {
	limits := Limits{Entries: 2 * MaxIndexed, Length: 1000, Integers: 512}
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 1))
		kind, integers, longest := Kind(seed%2), r.IntN(40), []int{4, 600}[r.IntN(2)]
		plain, filler := New(kind), Filler{Collection: New(kind)}
		for i := range r.IntN(900) {
			e := Entry{Name: text(randomName(r, 400, i < integers))}
			if kind == Hash {
				e.Value = make([]byte, r.IntN(longest))
			}
			require.Equal(t, plain.Put(e, limits), filler.Put(e, limits), "seed %d", seed)
		}
		require.Equal(t, plain.packed, filler.packed, "seed %d", seed)
		require.Equal(t, modelOf(&plain), modelOf(&filler.Collection), "seed %d", seed)
	}
}
