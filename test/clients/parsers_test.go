//go:build clients

package clients

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// go-redis reads these replies into structs, and refuses a field or a length that it does not expect.
func TestGoRedisReadsTheServersReportsInBothProtocols(t *testing.T) {
	server, ctx := harness.Bitloom(t, "--slowlog-log-slower-than", "0"), t.Context()
	mustAll(t, server.Connect(t, harness.RESP2), "BF.ADD bloom a", "CF.ADD cuckoo a", "CMS.INITBYDIM counts 7 2", "TOPK.RESERVE top 2",
		"TOPK.ADD top a", "ZADD zset 1 a", "RPUSH list a", "SET a ab", "SET b b", "HSET hash f v")
	require.Error(t, server.Connect(t, harness.RESP2).Do("AUTH", "nobody", "wrong").Err())
	for _, protocol := range []int{2, 3} {
		c := redis.NewClient(&redis.Options{Addr: server.Addr, Protocol: protocol})
		defer c.Close()
		for _, cmd := range []redis.Cmder{
			c.ClientInfo(ctx), c.Command(ctx), c.CommandGetKeysAndFlags(ctx, "SET", "a", "b"), c.ACLLog(ctx, 10), c.SlowLogGet(ctx, 10),
			c.InfoMap(ctx, "all"), c.Time(ctx), c.ConfigGet(ctx, "*"), c.PubSubNumSub(ctx, "c"), c.Latency(ctx),
			c.BFInfo(ctx, "bloom"), c.BFInfoSize(ctx, "bloom"), c.BFScanDump(ctx, "bloom", 0), c.CFInfo(ctx, "cuckoo"),
			c.CMSInfo(ctx, "counts"), c.TopKInfo(ctx, "top"), c.TopKListWithCount(ctx, "top"),
			c.ZRankWithScore(ctx, "zset", "a"), c.ZRandMemberWithScores(ctx, "zset", 2), c.HRandFieldWithValues(ctx, "hash", 2),
			c.LCS(ctx, &redis.LCSQuery{Key1: "a", Key2: "b", Idx: true, WithMatchLen: true}),
		} {
			assert.NoError(t, cmd.Err(), "%v in RESP%d", cmd.Args(), protocol)
		}
	}
}
