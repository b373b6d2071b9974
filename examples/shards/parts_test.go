package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestSumsOverThePartsMatchArithmetic(t *testing.T) {
	client := connect([]string{harness.Bitloom(t, "--cluster-enabled", "yes").Addr})
	defer client.Close()
	// On each day come the multiples of its step, and ids in the first and last parts.
	steps := []int64{1_000_000, 1_500_000, 700_000}
	commonSteps := []int64{1_000_000, 3_000_000, 7_000_000} // the least multiple of each and the first
	edges := []int64{1, parts - 1, parts, parts + 1, users - 1}
	for day, step := range steps {
		require.NoError(t, record(t.Context(), client, day, edges))
		var ids []int64
		for id := int64(0); id < users; id += step {
			ids = append(ids, id)
		}
		require.NoError(t, record(t.Context(), client, day, ids))
	}

	active, retained, err := count(t.Context(), client, len(steps))
	require.NoError(t, err)
	want := func(step int64) int64 { return (users-1)/step + 1 + int64(len(edges)) }
	for day := range steps {
		assert.Equal(t, want(steps[day]), active[day])
		assert.Equal(t, want(commonSteps[day]), retained[day])
	}

	require.NoError(t, client.HSet(t.Context(), key(2, 3), "not", "a bitmap").Err())
	_, _, err = count(t.Context(), client, 4)
	assert.ErrorContains(t, err, "WRONGTYPE", "one part's failure must not pass for a smaller sum")
}
