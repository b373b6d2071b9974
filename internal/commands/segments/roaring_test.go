package segments

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const chunkBits = 8 * bitmap.ChunkLen

func importing(s *dispatch.Session, data []byte) string {
	s.Run([][][]byte{{[]byte("BM.IMPORT"), []byte("k"), data}})
	return string(bytes.TrimSpace(s.Reply.Take()))
}

func bulk(s *dispatch.Session, name string) []byte {
	s.Run([][][]byte{{[]byte(name), []byte("k")}})
	_, reply := redcon.ReadNextRESP(s.Reply.Take())
	return bytes.Clone(reply.Data)
}

func encode(tb testing.TB, set *roaring.Bitmap) []byte {
	tb.Helper()
	set.RunOptimize()
	data, err := set.ToBytes()
	require.NoError(tb, err)
	return data
}

func randomSet(r *rand.Rand) *roaring.Bitmap {
	set, span := roaring.BitmapOf(r.Uint32N(9)), []uint64{20, 5000, 6 * chunkBits}[r.IntN(3)]
	for range r.IntN(4) {
		from := r.Uint64N(span)
		set.AddRange(from, from+r.Uint64N(span/2))
	}
	for range r.IntN(40_000) >> r.IntN(12) {
		set.Add(uint32(r.Uint64N(span/4) + span))
	}
	return set
}

func TestRoaringSetsComeBackAsTheyWent(t *testing.T) {
	var log bytes.Buffer
	writes := journal.New(&log)
	r, s := seeded.Rand(t), newSession(writes)
	for range 40 {
		set := randomSet(r)
		want := make([]byte, set.Maximum()/8+1)
		for id := range roaring.Values(set) {
			want[id/8] |= 0x80 >> (id % 8)
		}
		data := encode(t, set)
		reply := importing(s, data)
		require.Equal(t, run(s, "BITCOUNT k"), reply)
		require.True(t, bytes.Equal(want, bulk(s, "GET")))
		back := roaring.New()
		require.NoError(t, back.UnmarshalBinary(bulk(s, "BM.EXPORT")))
		require.True(t, set.Equals(back))
	}
	assert.True(t, bytes.Equal(bulk(s, "GET"), bulk(replay(t, writes, &log), "GET")))
}

func TestTheEmptySetAndTheLastIDTravel(t *testing.T) {
	s := newSession(nil)
	empty := bulk(s, "BM.EXPORT")
	assert.Equal(t, "3a30000000000000", hex.EncodeToString(empty))
	top := roaring.New()
	top.AddRange(1<<32-3*chunkBits, 1<<32)
	assert.Equal(t, ":196608", importing(s, encode(t, top)))
	assert.Equal(t, encode(t, top), bulk(s, "BM.EXPORT"))
	assert.Equal(t, ":0", importing(s, empty))
	assert.Equal(t, ":0", run(s, "EXISTS k"))
}

func TestMalformedRoaringDataChangesNothing(t *testing.T) {
	s := newSession(nil)
	run(s, "SET k v")
	for fault, text := range map[string]string{
		"no data":             "",
		"a wrong cookie":      "0000000000000000",
		"too many containers": "3a300000ffffff7f",
		"a byte too many":     "3a3000000000000000",
		"a byte too few":      "3a30000001000000" + "00000100" + "10000000" + "010002",
		"ids out of order":    "3a30000001000000" + "00000100" + "10000000" + "05000300",
		"a repeated id":       "3a30000001000000" + "00000100" + "10000000" + "05000500",
		"keys out of order":   "3a30000002000000" + "0100000000000000" + "180000001a000000" + "01000100",
		"a run past every id": "3b30000001" + "ffff0100" + "0100" + "ffff0100",
		"no runs":             "3b30000001" + "00000000" + "0000",
		"a wrong count":       "3a30000001000000" + "0000ff7f" + "10000000" + strings.Repeat("00", bitmap.ChunkLen),
		"runs that overlap":   "3b30000001" + "00000700" + "0200" + "0000030002000300",
	} {
		data, err := hex.DecodeString(text)
		require.NoError(t, err)
		assert.Equal(t, "-"+string(errNotRoaring), importing(s, data), fault)
	}
	assert.Equal(t, "$1 v", run(s, "GET k"))
}

// The format allows runs that touch, but the checks of its Go and C libraries do not.
func TestRunsNeedAGapBetweenThem(t *testing.T) {
	s := newSession(nil)
	for secondStart, want := range map[string]string{"0400": "-" + string(errNotRoaring), "0500": ":8"} {
		data, err := hex.DecodeString("3b30000001" + "00000700" + "0200" + "00000300" + secondStart + "0300")
		require.NoError(t, err)
		assert.Equal(t, want, importing(s, data))
	}
}

func TestAnImportThatSwellsIsRefusedWithoutRoom(t *testing.T) {
	set, s := roaring.New(), newSession(nil)
	for index := range uint64(1000) {
		set.AddRange(index*chunkBits, index*chunkBits+5000)
	}
	s.Tx.Store().Budget.SetMaxMemory(1 << 20)
	assert.Equal(t, "-"+string(command.ErrOOM), importing(s, encode(t, set)))
	assert.Zero(t, s.Tx.Store().Budget.Used())
}

// A field may end past the last offset, where an id would wrap around to a small one.
func TestABitPastTheLastIDIsNotExported(t *testing.T) {
	s := newSession(nil)
	run(s, "BITFIELD k SET u8 4294967295 255")
	assert.Equal(t, "-"+string(errRoaringRange), run(s, "BM.EXPORT k"))
}
