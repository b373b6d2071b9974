package bloom

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		f, err := New(size, 0.01)
		require.NoError(b, err)
		for n := range size / 2 {
			_, _ = f.Add(items.Nth(n))
		}
		benchtest.Each(b, "Contains", size, func(n int) { f.Contains(items.Nth(n * 7919 % size)) })
		benchtest.Each(b, "Add", size/2, func(n int) { _, _ = f.Add(items.Nth(size + n)) })
		benchtest.Each(b, "Clone", 1, func(int) { f.Clone().Release() })
		other := f.Clone()
		benchtest.Each(b, "Merge", 1, func(int) { _ = f.Merge(other) })
	})
}

// BenchmarkBatches times an item, alone and in batches of 1,000, on a filter that has half of its
// bits set, as at its capacity. Half of the items that are looked up have been added.
func BenchmarkBatches(b *testing.B) {
	const members, batch = 500_000, 1000
	items := make([][]byte, 2*members)
	for i, id := range rand.Perm(len(items)) {
		items[i] = fmt.Append(nil, "user:", id)
	}
	for _, size := range []int{1_000_000, 10_000_000, 40_000_000} {
		f := mustNew(b, size, 0.01)
		noise := make([]byte, f.newest().bytes())
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		require.NoError(b, f.LoadChunk(0, noise))
		for id := range min(members, size/20) {
			_, _ = f.Add(fmt.Append(nil, "user:", id))
		}
		answers := make([]bool, 0, batch)
		run := func(name string, call func(items [][]byte)) {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				for n := 0; n < b.N; n += batch {
					call(items[n%len(items):][:batch])
				}
			})
		}
		run("ContainsEach", func(items [][]byte) { f.ContainsEach(answers, items) })
		run("Contains", func(items [][]byte) {
			for _, item := range items {
				f.Contains(item)
			}
		})
		run("AddEach", func(items [][]byte) { _, _ = f.AddEach(answers, items) })
		run("Add", func(items [][]byte) {
			for _, item := range items {
				_, _ = f.Add(item)
			}
		})
	}
}
