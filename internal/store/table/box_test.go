package table

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fillWithObjects(table *Table, from, to int) {
	for i := from; i < to; i++ {
		put(table, fmt.Sprintf("user:%07d", i), Item{Object: &counter{n: i}})
	}
}

func TestAnObjectCostsLittleMoreThanItsPointer(t *testing.T) {
	const keys = 50_000
	var table Table
	fillWithObjects(&table, 0, keys)
	assert.Less(t, table.Size()/keys-new(counter).Size(), 45)
	assert.EqualValues(t, 128, unsafe.Sizeof(segment{}))
}

func TestSharingAndUpkeepFollowAnObjectThroughSplitsAndMerges(t *testing.T) {
	var table Table
	first := &counter{}
	table.Schedule(put(&table, "first", Item{Object: first}), 10)
	clone := table.Clone()
	fillWithObjects(&table, 0, 5000)
	for i := range 5000 {
		del(&table, fmt.Sprintf("user:%07d", i))
	}
	requireTrueCounts(t, &table)

	edited := table.Edit(find(&table, "first"), Hash([]byte("first"))).Object()
	require.NotSame(t, first, edited)
	assert.Same(t, edited, table.Edit(find(&table, "first"), Hash([]byte("first"))).Object())
	assert.Equal(t, [][]byte{[]byte("first")}, table.Overdue(11, nil))
	assert.Empty(t, table.Overdue(11, nil))
	assert.Equal(t, [][]byte{[]byte("first")}, clone.Overdue(11, nil))
}
