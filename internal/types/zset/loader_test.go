package zset

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func loaded(entries []Entry) (s *Set, distinct bool) {
	l := NewLoader(len(entries)/2, usual)
	defer l.Release()
	for _, e := range entries {
		l.Add(e)
	}
	return l.Finish()
}

func TestLoadingAgreesWithPuttingAndFindsRepeats(t *testing.T) {
	for name, s := range styles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := seeded.Rand(t)
			for _, draws := range []int{1, 8, 100, 9000} { // so many long members overflow the batch
				put := new(Set)
				for step := range draws {
					put.Put(s.draw(r, step), usual)
				}
				model := slices.Collect(put.All)
				backward, shuffled := slices.Clone(model), slices.Clone(model)
				slices.Reverse(backward)
				r.Shuffle(len(model), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
				for _, entries := range [][]Entry{model, backward, shuffled} {
					set, distinct := loaded(entries)
					require.True(t, distinct && set.Small() == put.Small())
					(&twin{set, model}).check(t)
				}
				for _, score := range []float64{shuffled[0].Score, 0.123} {
					_, distinct := loaded(append(shuffled, Entry{shuffled[0].Member, score}))
					require.False(t, distinct)
				}
			}
		})
	}
}
