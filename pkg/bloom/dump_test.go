package bloom

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
)

// editedHeader returns the header of a small filter after an edit.
func editedHeader(tb testing.TB, edit func(*ChainRecord, *LinkRecord)) []byte {
	tb.Helper()
	var records struct {
		Chain ChainRecord
		Link  LinkRecord
	}
	_, err := binary.Decode(mustNew(tb, 100, 0.01).Header(), binary.LittleEndian, &records)
	require.NoError(tb, err)
	edit(&records.Chain, &records.Link)
	header, err := binary.Append(nil, binary.LittleEndian, records)
	require.NoError(tb, err)
	return header
}

var badHeaders = map[string]func(*ChainRecord, *LinkRecord){
	"no links":          func(c *ChainRecord, _ *LinkRecord) { c.Links = 0 },
	"missing links":     func(c *ChainRecord, _ *LinkRecord) { c.Links = 2 },
	"unknown flag":      func(c *ChainRecord, _ *LinkRecord) { c.Flags |= 16 },
	"wrong total":       func(c *ChainRecord, _ *LinkRecord) { c.Items = 1 },
	"huge total":        func(c *ChainRecord, l *LinkRecord) { c.Items, l.Items = 1<<63, 1<<63 },
	"no bits":           func(_ *ChainRecord, l *LinkRecord) { l.Bytes, l.Bits = 0, 0 },
	"bits beyond bytes": func(_ *ChainRecord, l *LinkRecord) { l.Bits++ },
	"bytes that wrap":   func(_ *ChainRecord, l *LinkRecord) { l.Bytes += 1 << 61 },
	"no hashes":         func(_ *ChainRecord, l *LinkRecord) { l.Hashes, l.BitsPerItem = 0, 0 },
	"wrong hashes":      func(_ *ChainRecord, l *LinkRecord) { l.Hashes++ },
	"endless hashes":    func(_ *ChainRecord, l *LinkRecord) { l.Hashes, l.BitsPerItem = uint32(hashesFor(1e9)), 1e9 },
	"no capacity":       func(_ *ChainRecord, l *LinkRecord) { l.Capacity = 0 },
	"huge capacity":     func(_ *ChainRecord, l *LinkRecord) { l.Capacity = 1 << 62 },
	"rate not a number": func(_ *ChainRecord, l *LinkRecord) { l.ErrorRate = math.NaN() },
	"rounded size":      func(_ *ChainRecord, l *LinkRecord) { l.Log2Bits = 10 },
}

func TestBadHeadersAreRefusedBeforeAnyMemoryIsAskedFor(t *testing.T) {
	for name, edit := range badHeaders {
		_, err := LoadHeader(editedHeader(t, edit), pagedtest.AdmitUpTo(0))
		require.ErrorIs(t, err, ErrHeader, name)
	}
	_, err := LoadHeader(editedHeader(t, func(*ChainRecord, *LinkRecord) {}), pagedtest.AdmitUpTo(0))
	require.ErrorIs(t, err, pagedtest.ErrRefused)
	_, err = LoadHeader(editedHeader(t, func(_ *ChainRecord, l *LinkRecord) { l.Bytes, l.Bits = 1<<60, 1<<63 }), nil)
	assert.ErrorIs(t, err, ErrTooLarge)
}

func TestLegacyHeadersAreRefusedByName(t *testing.T) {
	for _, flags := range []uint32{0, flagUnrounded, flagHash64} {
		_, err := LoadHeader(editedHeader(t, func(c *ChainRecord, _ *LinkRecord) { c.Flags = flags }), nil)
		assert.ErrorIs(t, err, ErrLegacy)
	}
}

func TestALoadedFilterCannotGrowPastTheLimits(t *testing.T) {
	header := func(links, expansion uint32, capacity uint64) []byte {
		h := editedHeader(t, func(c *ChainRecord, l *LinkRecord) {
			c.Links, c.Expansion, c.Items = links, expansion, uint64(links)*capacity
			l.Items, l.Capacity = capacity, capacity
		})
		return append(h, slices.Repeat(h[binary.Size(ChainRecord{}):], int(links-1))...)
	}
	for _, h := range [][]byte{header(1, 0, 1), header(1, 1<<31, 1<<33+1), header(maxLinks, 1, 1)} {
		f, err := LoadHeader(h, nil)
		require.NoError(t, err)
		_, err = f.Add(nil)
		require.ErrorIs(t, err, ErrTooLarge)
	}
	_, err := LoadHeader(header(maxLinks+1, 1, 1), nil)
	assert.ErrorIs(t, err, ErrHeader)
}

func FuzzLoadHeader(f *testing.F) {
	f.Add(fill(f, mustNew(f, 2, 0.1), 0, 20).Header())
	for _, edit := range badHeaders {
		f.Add(editedHeader(f, edit))
	}
	f.Fuzz(func(t *testing.T, header []byte) {
		admit := pagedtest.AdmitUpTo(1 << 18)
		filter, err := LoadHeader(header, admit)
		if err != nil {
			return
		}
		require.Equal(t, header, filter.Header())
		for n := range 10 {
			h := HashOf(pagedtest.Item(n))
			filter.Prefetch(h)
			_, err := filter.AddHash(h, admit)
			require.Equal(t, err == nil, filter.ContainsHash(h))
		}
		pagedtest.CheckReload(t, filter, LoadHeader)
	})
}

func FuzzLoadChunk(f *testing.F) {
	for _, offset := range []int{math.MinInt, -1, 0, 7, 8, 23, 1000, math.MaxInt} {
		f.Add(offset, []byte("chunk"))
	}
	f.Fuzz(func(t *testing.T, offset int, chunk []byte) {
		filter := fill(t, mustNew(t, 4, 0.01), 0, 30)
		pagedtest.CheckLoadChunk(t, filter, offset, chunk)
		require.Equal(t, 50, pagedtest.Hits(fill(t, filter, 0, 50), 0, 50))
	})
}
