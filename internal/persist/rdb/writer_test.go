package rdb

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

func uncompressed(w *Writer) { w.SetCompression(false) }

func TestEveryValueSurvivesAFileAndAPayload(t *testing.T) {
	s := allValues(t)
	want := s.described()
	assert.Equal(t, want, load(t, s.file(t, false)).described(), "portable")
	assert.Equal(t, want, load(t, s.file(t, true)).described(), "compact")
	assert.Equal(t, want, load(t, s.file(t, false, uncompressed)).described(), "uncompressed")
	for key, item := range s {
		var first, second bytes.Buffer
		require.NoError(t, WritePayload(&first, item))
		require.NoError(t, WritePayload(&second, item))
		require.True(t, bytes.Equal(first.Bytes(), second.Bytes()), "%.20s", key)
		restored, err := ReadPayload(first.Bytes(), defaults)
		require.NoError(t, err)
		restored.Expiry = item.Expiry
		assert.Equal(t, want[key], describe(restored))
	}
}

func TestTextIsCompressedUnlessThatIsOff(t *testing.T) {
	for _, words := range []int{30, 30_000} {
		plain := numbered(`{"user":%d,"active":true}`, words)
		s := dataset{"k": text(plain)}
		assert.Less(t, len(s.file(t, false)), len(plain)/3)
		assert.Greater(t, len(s.file(t, false, uncompressed)), len(plain))
	}
}

func TestThePayloadOfABloomFilterIsCompressedOnlyWhileThatIsNearlyEmpty(t *testing.T) {
	const arrayLen = 179_000
	payloadLen := func(item table.Item) int {
		var payload bytes.Buffer
		require.NoError(t, WritePayload(&payload, item))
		return payload.Len()
	}
	for items, compressed := range map[int]bool{0: true, 1000: true, 8000: false} {
		f, err := bloom.New(100_000, 0.001)
		require.NoError(t, err)
		for i := range items {
			_, err = f.Add([]byte(strconv.Itoa(i)))
			require.NoError(t, err)
		}
		assert.Equal(t, compressed, payloadLen(table.Item{Object: bloomfilter.Value{Filter: f}}) < arrayLen, items)
		assert.Less(t, payloadLen(text(strings.Repeat("text ", 100))), 100, "the next payload")
	}
}

func TestTheFormatIsTheOldestThatHoldsTheData(t *testing.T) {
	assert.Equal(t, codec.Format{Version: 9}, dataset{"a": hash("a=1"), "b": text("")}.format())
	assert.Equal(t, codec.Format{Version: 12}, dataset{"a": hash("a=1@5"), "b": hash("a=1")}.format())
	require.ErrorContains(t, NewWriter(io.Discard, codec.Format{Version: 9}, nil).Write(nil, hash("a=1@5")), "expiring fields")
}

func TestOwnFilesAreCompactOnlyWhenZerosDwarfTheData(t *testing.T) {
	var s Survey
	s.Add(bits(1<<32 - 1).Object)
	s.Add(bits(1<<32 - 1).Object)
	assert.False(t, s.Own(1).Compact, "exactly 1 GiB")
	s.Add(bits(127).Object)
	assert.True(t, s.Own(1<<26).Compact)
	assert.False(t, s.Own(1<<26+1).Compact, "exactly 16 times the memory")
	assert.False(t, s.Portable().Compact)
}

func TestASparseStringIsNeverFlatInMemory(t *testing.T) {
	s := dataset{"k": bits(5, 1<<31, 1<<32-1)}
	file := s.file(t, false)
	assert.Less(t, len(file), 1<<29/85)
	assert.Less(t, heaptest.AllocatedBy(func() { require.NoError(t, WritePayload(io.Discard, s["k"])) }), 4<<20)
	assert.Less(t, heaptest.AllocatedBy(func() { load(t, file) }), 2<<20)
}

func TestACompactBitmapCostsAFewBytesForEachBit(t *testing.T) {
	r := seeded.Rand(t)
	for count, most := range map[int]int{10: 20, 1000: 9, 300_000: 4} {
		offsets := make([]uint32, count)
		for i := range offsets {
			offsets[i] = r.Uint32()
		}
		assert.Less(t, len(dataset{"k": bits(offsets...)}.file(t, true)), count*most)
	}
}

func TestSmallKeysCostNoAllocations(t *testing.T) {
	w, key := NewWriter(io.Discard, codec.Format{Version: 9}, nil), []byte("sign:10000001:202701")
	items := []table.Item{text("\x00\x01\x02\x03"), text("12345"), {Bytes: make([]byte, 46), Expiry: farOff}}
	write := func() {
		for i := range 30_000 {
			_ = w.Write(key, items[i%len(items)])
		}
	}
	assert.Zero(t, heaptest.Allocations(t, 1, write))

	var file bytes.Buffer
	w = NewWriter(&file, codec.Format{Version: 9}, nil)
	write()
	require.NoError(t, w.Close())
	keys := 0
	assert.Less(t, heaptest.Allocations(t, 1, func() {
		keys = 0
		_, _ = Read(bytes.NewReader(file.Bytes()), defaults, func(Entry) error { keys++; return nil })
	}), 20)
	assert.Equal(t, 30_000, keys)
}

func TestAWriterKeepsItsFirstError(t *testing.T) {
	r, closed := io.Pipe()
	require.NoError(t, r.CloseWithError(os.ErrDeadlineExceeded))
	w := NewWriter(closed, codec.Format{Version: 9}, nil)
	require.ErrorIs(t, w.Write(nil, text(noise(1, 1<<20))), os.ErrDeadlineExceeded)
	require.ErrorIs(t, w.Write(nil, hash("a=1@5")), os.ErrDeadlineExceeded)
	require.ErrorIs(t, w.Close(), os.ErrDeadlineExceeded)
}
