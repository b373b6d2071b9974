package cluster

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestSlotsAgreeWithAPlainList(t *testing.T) {
	r := seeded.Rand(t)
	for range 50 {
		var slots, parsed Slots
		var want []int
		for slot, in := 0, r.IntN(2) == 0; slot < hashslot.Count; in = !in {
			for end := min(slot+1+r.IntN(1<<r.IntN(12)), hashslot.Count); slot < end; slot++ {
				if in {
					slots.Add(slot)
					want = append(want, slot)
				}
			}
		}
		require.True(t, slices.Equal(want, slices.Collect(slots.All)))
		require.Equal(t, len(want), slots.Len())
		require.NoError(t, parsed.UnmarshalText([]byte(slots.String())))
		require.Equal(t, slots, parsed)
	}
}

func sample(tb testing.TB) []byte {
	tb.Helper()
	encoded, err := os.ReadFile("testdata/format-1.json")
	require.NoError(tb, err)
	return encoded
}

func TestTheFirstFormatKeepsOpening(t *testing.T) {
	saved, err := decodeIdentity(sample(t))
	require.NoError(t, err)
	v := newView(saved.Map, saved.ID, 0)
	assert.False(t, v.Leads)
	assert.Equal(t, "0-99 101 200-16383", v.Shard.Slots.String())
	assert.Equal(t, "10.0.0.1:7001", v.Members[v.Shard.Primary].Address(true).String())
}

func TestAMapThatBreaksItsRulesIsRefused(t *testing.T) {
	for _, damage := range [][3]string{
		{`"format": 1`, `"format": 2`, "format 2"},
		{`"slots": "100"`, `"slots": "101"`, "two shards have slots 101"},
		{`"slots": "100"`, `"slots": "16384"`, "invalid slots"},
		{`"replicas": ["b`, `"replicas": ["f`, "is no member"},
		{`"10.0.0.1"`, `"two\nlines"`, "malformed"},
	} {
		_, err := decodeIdentity([]byte(strings.Replace(string(sample(t)), damage[0], damage[1], 1)))
		assert.ErrorContains(t, err, damage[2])
	}
}

func FuzzIdentity(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		saved, err := decodeIdentity(encoded)
		if err != nil || saved.Map == nil {
			return
		}
		newView(saved.Map, saved.ID, 0)
		again, err := decodeMap(saved.Map.encode())
		require.NoError(t, err)
		require.Equal(t, saved.Map.encode(), again.encode())
	})
}
