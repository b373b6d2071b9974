package collection

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestAFillerBuildsWhatPutDoes(t *testing.T) {
	limits := Limits{Entries: 2 * MaxIndexed, Length: 1000, Integers: 512}
	for round := range uint64(24) {
		r := seeded.Stream(t, round)
		kind, integers, longest := Kind(round%2), r.IntN(40), []int{4, 600}[r.IntN(2)]
		plain, filler := New(kind), Filler{Collection: New(kind)}
		for i := range r.IntN(900) {
			e := Entry{Name: text(randomName(r, 400, i < integers))}
			if kind == Hash {
				e.Value = make([]byte, r.IntN(longest))
			}
			require.Equal(t, plain.Put(e, limits), filler.Put(e, limits), "round %d", round)
		}
		require.Equal(t, plain.packed, filler.packed, "round %d", round)
		require.Equal(t, modelOf(&plain), modelOf(&filler.Collection), "round %d", round)
	}
}
