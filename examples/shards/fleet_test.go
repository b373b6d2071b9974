package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestSumsOverThreeServersMatchArithmetic(t *testing.T) {
	last := harness.Bitloom(t)
	servers := connect([]string{harness.Bitloom(t).Addr, harness.Bitloom(t).Addr, last.Addr})
	// On each day come the multiples of its step, and the ids at the edges of the ranges.
	steps := []int64{1_000_000, 1_500_000, 700_000}
	commonSteps := []int64{1_000_000, 3_000_000, 7_000_000} // the least multiple of each and the first
	edges := []int64{333_333_333, 333_333_334, 666_666_667, 666_666_668, users - 1}
	for day, step := range steps {
		require.NoError(t, servers.record(t.Context(), day, edges))
		var ids []int64
		for id := int64(0); id < users; id += step {
			ids = append(ids, id)
		}
		require.NoError(t, servers.record(t.Context(), day, ids))
	}

	active, retained, err := servers.count(t.Context(), len(steps))
	require.NoError(t, err)
	want := func(step int64) int64 { return (users-1)/step + 1 + int64(len(edges)) }
	for day := range steps {
		assert.Equal(t, want(steps[day]), active[day])
		assert.Equal(t, want(commonSteps[day]), retained[day])
	}
	for shard, server := range servers {
		assert.ElementsMatch(t, []string{key(shard, 0), key(shard, 1), key(shard, 2)}, server.Keys(t.Context(), "*").Val())
	}

	require.ErrorContains(t, servers.record(t.Context(), 0, []int64{users}), "no shard has")
	require.NoError(t, last.Connect(t, harness.RESP2).Do("HSET", key(2, 3), "not", "a bitmap").Err())
	_, _, err = servers.count(t.Context(), 4)
	assert.ErrorContains(t, err, "WRONGTYPE", "one server's failure must not pass for a smaller sum")
}
