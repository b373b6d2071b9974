//go:build redis

package replication

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const sentinelSettings = `
sentinel monitor main 127.0.0.1 %s 2
sentinel down-after-milliseconds main 2000
sentinel failover-timeout main 5000
sentinel parallel-syncs main 2
`

func TestSentinelsFailOverAndEveryConfirmedWriteSurvives(t *testing.T) {
	t.Parallel()
	var servers []*server
	for range 3 {
		servers = append(servers, configured(t, harness.BitloomOptions(t), configFile(t, "")))
	}
	primary, replicas := servers[0], servers[1:]
	for _, replica := range replicas {
		replica.follow(primary.Addr)
	}
	var sentinels []*server
	var addrs []string
	for range 3 {
		s := configured(t, harness.Options{Path: "redis-sentinel"}, configFile(t, fmt.Sprintf(sentinelSettings, portOf(primary.Addr))))
		sentinels, addrs = append(sentinels, s), append(addrs, s.Addr)
	}
	for _, s := range sentinels {
		harness.Await(t, "the sentinels to find everyone", func() bool { return strings.HasSuffix(s.Info("master0"), "slaves=2,sentinels=3") })
	}

	client := goredis.NewFailoverClient(&goredis.FailoverOptions{MasterName: "main", SentinelAddrs: addrs})
	defer client.Close()
	var confirmed []string
	var count atomic.Int64
	stop := keepWriting(func(ctx context.Context, i int) {
		pipeline := client.Pipeline()
		pipeline.SAdd(ctx, "written", i)
		copies := pipeline.Do(ctx, "WAIT", 1, 1000)
		if _, err := pipeline.Exec(ctx); err == nil && copies.Val() != int64(0) {
			confirmed = append(confirmed, strconv.Itoa(i))
			count.Add(1)
		}
	})
	defer stop()
	harness.Await(t, "writes", func() bool { return count.Load() > 200 })
	primary.kill()
	before := count.Load()
	harness.Await(t, "writes to the new primary", func() bool { return count.Load() > before+200 })
	stop()

	address := sentinels[0].Do("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main").Texts()
	at := slices.IndexFunc(replicas, func(s *server) bool { return portOf(s.Addr) == address[1] })
	require.GreaterOrEqual(t, at, 0)
	promoted, other := replicas[at].another(), replicas[1-at].another() // Sentinel has closed their clients
	assert.Subset(t, promoted.Do("SMEMBERS", "written").Texts(), confirmed)
	assert.Equal(t, portOf(promoted.Addr), other.Info("master_port"))
	other.equals(promoted)
	assert.Equal(t, "0", promoted.Info("sync_full"))
}
