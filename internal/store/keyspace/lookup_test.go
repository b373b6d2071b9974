package keyspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/types/str"
)

func TestRepeatedWritesToOneKeyLeaveASnapshotAlone(t *testing.T) {
	f := newFixture(roomy, 1)
	key := f.Key([]byte("day"))
	first := Lookup{Key: key}
	set := func(offset uint32) {
		bits, _, err := f.tx.EditBitmap(key, 1<<20)
		require.NoError(t, err)
		bits.Set(offset, true)
		f.tx.End(nil)
	}
	f.tx.Lock(f.AllShards())
	defer f.tx.Unlock()
	f.tx.Begin(false, nil, nil)
	set(1)
	f.tx.Find(&first)
	f.tx.Begin(false, &first, []Key{key})
	set(2)

	f.tx.Begin(false, nil, nil)
	snapshot := f.tx.Databases().Snapshot()
	defer snapshot.Close()
	f.tx.Find(&first)
	f.tx.Begin(true, &first, []Key{key})
	_, err := f.tx.Bitmap(key) // finds the shared value
	require.NoError(t, err)
	for offset := range uint32(3) {
		f.tx.Begin(false, &first, []Key{key})
		set(10 + offset)
	}

	live, _ := f.tx.Bitmap(key)
	assert.Equal(t, 5, live.Count())
	var saved []int
	for object := range snapshot.Objects {
		saved = append(saved, object.(str.String).Count())
	}
	assert.Equal(t, []int{2}, saved)
}
