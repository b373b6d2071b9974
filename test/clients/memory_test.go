//go:build linux && !race

package clients

import (
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

// As flat strings these bitmaps would take 10 GiB.
func TestTwentySparseBitmapsOverTheWholeRangeAddUnder64MiB(t *testing.T) {
	server := harness.Bitloom(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer client.Close()
	before, err := server.ResidentBytes()
	require.NoError(t, err)

	ctx, random := t.Context(), seeded.Rand(t)
	var added int64
	for bitmap := range 20 {
		key, ids, logins := "segment:"+strconv.Itoa(bitmap), map[uint32]bool{}, client.Pipeline()
		for len(ids) < 2000 {
			id := random.Uint32()
			ids[id] = true
			logins.SetBit(ctx, key, int64(id), 1)
		}
		_, err := logins.Exec(ctx)
		require.NoError(t, err)
		assert.EqualValues(t, len(ids), must(t, client.BitCount(ctx, key, nil)))

		after, err := server.ResidentBytes()
		require.NoError(t, err)
		added = after - before
		require.Less(t, added, int64(64<<20), "after %d bitmaps", bitmap+1)
	}
	t.Logf("they add %.1f MiB", float64(added)/(1<<20))
}
