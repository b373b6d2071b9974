package zset

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func compute(tb testing.TB, o Operation, operands []Operand) []Entry {
	tb.Helper()
	entries, err := o(operands, Sum, func(int) error { return nil })
	require.NoError(tb, err)
	return entries.Items
}

func TestAnOperationAsksForMemoryByItsResultAndNotByItsInput(t *testing.T) {
	operands, full := slices.Repeat([]Operand{{Of(numbered(1000), usual), 1}}, 30), errors.New("full")
	for _, o := range []Operation{Union, Intersection, Difference} {
		for room, want := range map[int]error{999: full, 2000: nil} {
			_, err := o(operands, Sum, func(bytes int) error {
				if bytes > room*workPerEntry {
					return full
				}
				return nil
			})
			require.ErrorIs(t, err, want)
		}
	}
}

func TestOperationsAgreeWithCountingInAMap(t *testing.T) {
	r, population := seeded.Rand(t), numbered(15_000)
	for _, sizes := range [][]int{{0}, {5}, {0, 5}, {100, 3, 100}, {9000, 10, 12_000, 9000}} {
		var operands []Operand
		sums, holders, everyone := map[string]float64{}, map[string]int{}, population[:slices.Max(sizes)*5/4]
		for i, size := range sizes {
			s, weight := new(Set), float64(i+1)
			for _, at := range r.Perm(len(everyone))[:size] {
				e := Entry{everyone[at].Member, float64(r.IntN(50))}
				s.Put(e, usual)
				sums[string(e.Member)] += e.Score * weight
				holders[string(e.Member)] |= 1 << i
			}
			operands = append(operands, Operand{s, weight})
		}
		heldBy := func(wanted func(holders int) bool) (entries []Entry) {
			for member, sum := range sums {
				if wanted(holders[member]) {
					entries = append(entries, Entry{[]byte(member), sum})
				}
			}
			slices.SortFunc(entries, Compare)
			return entries
		}
		require.True(t, same(heldBy(func(h int) bool { return h == 1 }), compute(t, Difference, operands)), sizes)
		require.True(t, same(heldBy(func(h int) bool { return h == 1<<len(sizes)-1 }), compute(t, Intersection, operands)), sizes)
		require.True(t, same(heldBy(func(int) bool { return true }), compute(t, Union, operands)), sizes)
	}
}
