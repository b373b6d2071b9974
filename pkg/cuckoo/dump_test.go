package cuckoo

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
)

// editedHeader returns the header of a small filter after an edit.
func editedHeader(tb testing.TB, edit func(*Layout)) []byte {
	tb.Helper()
	r := Layout{Buckets: 4, Tables: 2, BucketSize: 2, Kicks: 20, Expansion: 2}
	edit(&r)
	header, err := binary.Append(nil, binary.LittleEndian, r)
	require.NoError(tb, err)
	require.Len(tb, header, HeaderSize)
	return header
}

var badHeaders = map[string]struct {
	edit func(*Layout)
	want error
}{
	"no buckets":           {func(r *Layout) { r.Buckets = 0 }, ErrHeader},
	"odd buckets":          {func(r *Layout) { r.Buckets = 6 }, ErrHeader},
	"no tables":            {func(r *Layout) { r.Tables = 0 }, ErrHeader},
	"too many tables":      {func(r *Layout) { r.Tables, r.Expansion = MaxLoadedTables+1, 1 }, ErrHeader},
	"no slots":             {func(r *Layout) { r.BucketSize = 0 }, ErrHeader},
	"too many slots":       {func(r *Layout) { r.BucketSize = 256 }, ErrHeader},
	"no kicks":             {func(r *Layout) { r.Kicks = 0 }, ErrHeader},
	"odd expansion":        {func(r *Layout) { r.Expansion = 3 }, ErrHeader},
	"fixed but grown":      {func(r *Layout) { r.Expansion = 0 }, ErrHeader},
	"huge count":           {func(r *Layout) { r.Items = math.MaxUint64 }, ErrHeader},
	"huge deletes":         {func(r *Layout) { r.Deletes = math.MaxUint64 }, ErrHeader},
	"slots that wrap":      {func(r *Layout) { r.Buckets = 1 << 63 }, ErrTooLarge},
	"growth that wraps":    {func(r *Layout) { r.Tables = 100 }, ErrTooLarge},
	"more than is allowed": {func(r *Layout) { r.Tables = 30 }, pagedtest.ErrRefused},
}

func TestBadHeadersAreRefused(t *testing.T) {
	for name, c := range badHeaders {
		_, err := LoadHeader(editedHeader(t, c.edit), pagedtest.AdmitUpTo(1<<20))
		require.ErrorIs(t, err, c.want, name)
	}
	good := editedHeader(t, func(*Layout) {})
	for _, header := range [][]byte{nil, good[1:], append(good, 0)} {
		_, err := LoadHeader(header, nil)
		assert.ErrorIs(t, err, ErrHeader)
	}
}

func TestDeletesNeverMakeTheCountNegative(t *testing.T) {
	f, err := LoadHeader(mustNew(t, 64).Header(), nil)
	require.NoError(t, err)
	require.NoError(t, f.LoadChunk(0, fill(t, mustNew(t, 64), 0, 1).Chunk(0, 64)))
	require.True(t, f.Delete(pagedtest.Item(0)))
	assert.Zero(t, f.Len())
}

func FuzzLoadHeader(f *testing.F) {
	f.Add(editedHeader(f, func(*Layout) {}))
	for _, c := range badHeaders {
		f.Add(editedHeader(f, c.edit))
	}
	f.Fuzz(func(t *testing.T, header []byte) {
		admit := pagedtest.AdmitUpTo(1 << 18)
		filter, err := LoadHeader(header, admit)
		if err != nil {
			return
		}
		require.Equal(t, header, pagedtest.CheckReload(t, filter, LoadHeader).Header())
		var added [][]byte
		for n := range 10 {
			item := pagedtest.Item(n)
			filter.Prefetch(HashOf(item))
			if filter.AddHash(HashOf(item), admit) == nil {
				added = append(added, item)
			}
		}
		filter.Compact()
		for _, item := range added {
			require.True(t, filter.Delete(item))
		}
	})
}

func FuzzLoadChunk(f *testing.F) {
	for _, offset := range []int{math.MinInt, -1, 0, 7, 8, 23, 1000, math.MaxInt} {
		f.Add(offset, []byte("chunk"))
	}
	f.Fuzz(func(t *testing.T, offset int, chunk []byte) {
		filter := fill(t, mustNew(t, 8, Expansion(2)), 0, 30)
		pagedtest.CheckLoadChunk(t, filter, offset, chunk)
		fill(t, filter, 30, 80).Compact()
		require.Equal(t, 50, pagedtest.Hits(filter, 30, 80))
	})
}
