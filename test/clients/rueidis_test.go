//go:build clients

package clients

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func connectRueidis(t *testing.T, url string) rueidis.Client {
	t.Helper()
	client, err := rueidis.NewClient(rueidis.MustParseURL(url))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// decoded takes one of a reply's decoding methods, and fails the test if that does.
func decoded[T any](t *testing.T, decode func() (T, error)) T {
	t.Helper()
	value, err := decode()
	require.NoError(t, err)
	return value
}

func TestRueidisDoesTheCountingJob(t *testing.T) {
	checkJob(t, func(t *testing.T, url string) string {
		t.Helper()
		ctx, client := t.Context(), connectRueidis(t, url)
		b := client.B
		do := func(command rueidis.Completed) *rueidis.RedisResult { return new(client.Do(ctx, command)) }

		var pipeline rueidis.Commands
		for user := range int64(1000) {
			pipeline = append(pipeline,
				b().Setbit().Key("monday").Offset(2*user).Value(1).Build(),
				b().Setbit().Key("tuesday").Offset(3*user).Value(1).Build(),
				b().Pfadd().Key("visitors").Element(strconv.FormatInt(user, 10)).Build())
		}
		var sum int64
		pipelined := client.DoMulti(ctx, pipeline...)
		for _, reply := range pipelined {
			sum += decoded(t, reply.ToInt64)
		}

		transaction := client.DoMulti(ctx,
			b().Multi().Build(),
			b().Bitop().And().Destkey("both").Key("monday", "tuesday").Build(),
			b().Bitcount().Key("both").Build(),
			b().Expire().Key("both").Seconds(3600).Build(),
			b().Hincrby().Key("streaks").Field("ann").Increment(2).Build(),
			b().Sadd().Key("winners").Member("ann", "bob").Build(),
			b().Exec().Build())

		require.NoError(t, do(b().BfAdd().Key("seen").Item("ann").Build()).Error())
		require.NoError(t, do(b().CfAdd().Key("coupons").Item("ann").Build()).Error())
		deleted := func() bool { return decoded(t, do(b().CfDel().Key("coupons").Item("ann").Build()).ToBool) }
		missing, err := do(b().Get().Key("missing").Build()).ToAny()
		require.ErrorIs(t, err, rueidis.Nil)
		refusal := do(b().Getbit().Key("streaks").Offset(0).Build()).Error()
		require.Error(t, refusal)

		results, err := json.Marshal(map[string]any{
			"pipelined": []any{len(pipelined), sum},
			"committed": decoded(t, transaction[len(transaction)-1].AsIntSlice),
			"visitors":  decoded(t, do(b().Pfcount().Key("visitors").Build()).ToInt64),
			"bytes":     hex.EncodeToString(decoded(t, do(b().Getrange().Key("both").Start(0).End(2).Build()).AsBytes)),
			"streaks":   decoded(t, do(b().Hgetall().Key("streaks").Build()).AsStrMap),
			"winners":   slices.Sorted(slices.Values(decoded(t, do(b().Smembers().Key("winners").Build()).AsStrSlice))),
			"seen":      decoded(t, do(b().BfMexists().Key("seen").Item("ann", "bob").Build()).AsBoolSlice),
			"deleted":   []bool{deleted(), deleted()},
			"missing":   missing,
			"refusal":   refusal.Error(),
		})
		require.NoError(t, err)
		return string(results)
	})
}

func TestRueidisServesReadsFromItsCacheUntilAnotherClientWrites(t *testing.T) {
	server := harness.Bitloom(t)
	reader, writer := connectRueidis(t, "redis://"+server.Addr), server.Connect(t, harness.RESP2)
	mustAll(t, writer, "SET row old", "SET doomed old", "SETBIT monday 1 1", "BF.ADD seen ann", "CF.ADD coupons ann",
		"HSET streaks ann 1", "SADD winners ann", "SET flushed old")

	b := reader.B
	for _, c := range []struct {
		write         string
		read          rueidis.Cacheable
		before, after any
	}{
		{"SET row new", b().Get().Key("row").Cache(), "old", "new"},
		{"PEXPIRE doomed 1", b().Get().Key("doomed").Cache(), "old", nil},
		{"SETBIT monday 2 1", b().Bitcount().Key("monday").Cache(), int64(1), int64(2)},
		{"BITOP OR week monday", b().Bitcount().Key("week").Cache(), int64(0), int64(2)},
		{"BF.ADD seen bob", b().BfExists().Key("seen").Item("bob").Cache(), false, true},
		{"CF.DEL coupons ann", b().CfExists().Key("coupons").Item("ann").Cache(), true, false},
		{"HINCRBY streaks ann 1", b().Hget().Key("streaks").Field("ann").Cache(), "1", "2"},
		{"SADD winners bob", b().Scard().Key("winners").Cache(), int64(1), int64(2)},
		{"FLUSHALL", b().Get().Key("flushed").Cache(), "old", nil},
	} {
		command := c.read.Pin()
		read := func() (value any, cached bool) {
			reply := reader.DoCache(t.Context(), command, time.Hour)
			value, err := reply.ToAny()
			if err != nil && !rueidis.IsRedisNil(err) {
				return err, false
			}
			return value, reply.IsCacheHit()
		}
		for _, wantCached := range []bool{false, true} {
			value, cached := read()
			require.Equal(t, c.before, value, "before %s", c.write)
			require.Equal(t, wantCached, cached, "before %s", c.write)
		}

		mustAll(t, writer, c.write)
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			value, _ := read()
			assert.Equal(t, c.after, value)
		}, harness.Patience, time.Millisecond, "after %s", c.write)
	}
}
