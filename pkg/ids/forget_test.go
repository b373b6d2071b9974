package ids

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestForgottenIDsLeaveOnlyZerosAndAnEarlierCloneKeepsThem(t *testing.T) {
	r, all := seeded.Rand(t), slices.Clone(edgeSpellings)
	for n := range 3000 {
		all = append(all, randomUUID(r), fmt.Append(nil, n+2), fmt.Appendf(nil, "user%d@example.com", n))
	}
	d := filled(t, all)
	before := d.Clone()
	require.Equal(t, len(all), d.Forget(slices.Concat(all, all)...))
	for _, column := range []tape{d.names.uuids, d.names.numbers, d.names.texts.bytes} {
		for _, p := range column.pages {
			assert.Empty(t, bytes.Trim(p.bytes, "\x00"))
		}
	}
	for _, s := range d.index.directory {
		assert.Equal(t, make([]bucket, len(s.buckets)), s.buckets)
	}
	for offset := range uint32(len(all)) {
		require.Equal(t, forgottenRecord, string(d.AppendRecord(nil, offset)))
	}
	assert.True(t, holds(before, all))
}

func TestAnIDThatKeepsReturningDoesNotGrowTheIndex(t *testing.T) {
	d, id := New(), []byte("ada")
	empty := d.index.size()
	for want := range uint32(3 * maxSegment) {
		offset, err := d.Assign(id)
		require.NoError(t, err)
		require.Equal(t, want, offset)
		require.Equal(t, 1, d.Forget(id))
	}
	assert.Equal(t, empty, d.index.size())
}
