package table

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableThatExpectsItsKeysHardlyGrows(t *testing.T) {
	name := func(i int) string { return fmt.Sprintf("key:%06d", i) }
	for _, keys := range []int{600, 2000, 30_000} {
		var table Table
		table.Expect(keys, keys*RecordLen([]byte(name(0))))
		before := table.size
		for i := range keys {
			put(&table, name(i), Item{})
		}
		assert.InEpsilon(t, before, table.Size(), 0.15)
		requireTrueCounts(t, &table)
		for i := range keys {
			require.True(t, del(&table, name(i)))
		}
		assert.Zero(t, table.Size())
		table.ClearIfEmpty()
		assert.Zero(t, table.size)
	}
}
