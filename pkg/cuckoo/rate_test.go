package cuckoo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
)

func TestTheEstimatedRateIsTheMeasuredOne(t *testing.T) {
	const strangers = 150_000
	for name, c := range map[string]struct{ capacity, bucketSize, expansion, items, deleted int }{
		"half full":     {1 << 14, 2, 1, 1 << 13, 0},
		"overfull":      {1 << 10, 2, 1, 10_000, 0},
		"doubled":       {1 << 10, 4, 2, 20_000, 0},
		"after deletes": {1 << 14, 4, 1, 15_000, 10_000},
		"sampled":       {1 << 20, 16, 1, 100_000, 0},
	} {
		f, err := New(c.capacity, BucketSize(c.bucketSize), Expansion(c.expansion))
		require.NoError(t, err)
		assert.Zero(t, f.FalsePositiveRate())
		for i := 0; i < c.items && err == nil; i++ {
			err = f.Add(pagedtest.Item(i))
		}
		require.NoError(t, err)
		for i := range c.deleted {
			f.Delete(pagedtest.Item(i))
		}
		measured := float64(pagedtest.Hits(f, 1e6, 1e6+strangers)) / strangers
		assert.InEpsilon(t, measured, f.FalsePositiveRate(), 0.1, name)
	}
}
