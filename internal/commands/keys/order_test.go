package keys

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestOrderAgreesWithComparingWholeRows(t *testing.T) {
	scores := []float64{math.Inf(-1), -2, -1, math.Copysign(0, -1), 0, 5e-324, 1, math.Nextafter(1, 2), math.Inf(1)}
	weights := [][]byte{nil, {}, {0}, []byte("a"), []byte("long prefix 1"), []byte("long prefix 2"), {0xff}}
	for round := range uint64(200) {
		r := seeded.Stream(t, round)
		s := sorter{alpha: r.IntN(2) == 0, descending: r.IntN(2) == 0, by: pattern{starred: r.IntN(2) == 0}}
		rows := make([]row, r.IntN(1<<r.IntN(9)))
		for i, n := range r.Perm(len(rows)) {
			rows[i].member = slices.Concat(weights[r.IntN(len(weights))], []byte(":"+strconv.Itoa(n)))
			if s.alpha && s.by.starred {
				rows[i].weight = weights[r.IntN(len(weights))]
			}
			if !s.alpha || s.by.starred {
				rows[i].score = scores[r.IntN(len(scores))]
			}
		}
		want := slices.Clone(rows)
		slices.SortFunc(want, func(a, b row) int { return s.compare(&a, &b) })
		s.order(rows)
		require.Equal(t, want, rows, "round %d", round)
	}
}
