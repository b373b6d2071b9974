//go:build redis

package replication

import (
	"context"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func redis(t *testing.T, flags ...string) *server {
	t.Helper()
	return serverOf(t, harness.Redis(t, append([]string{"--repl-diskless-sync-delay", "0", "--shutdown-timeout", "0"}, flags...)...))
}

func TestALinkFromRedisResumesWithoutAFullCopy(t *testing.T) { cutAndMend(t, redis, bitloom, 13) }
func TestALinkToRedisResumesWithoutAFullCopy(t *testing.T)   { cutAndMend(t, bitloom, redis, 45) }
func TestRedisResumesAfterACutOverToBitloom(t *testing.T)    { failOver(t, redis, bitloom) }
func TestBitloomResumesAfterARollbackToRedis(t *testing.T)   { failOver(t, bitloom, redis) }
func TestFunctionsComeFromRedis(t *testing.T)                { replicateFunctions(t, redis, bitloom) }
func TestFunctionsGoToRedis(t *testing.T)                    { replicateFunctions(t, bitloom, redis) }
func TestRedisFailsOverToBitloom(t *testing.T)               { handOver(t, redis, bitloom) }
func TestBitloomFailsOverToRedis(t *testing.T)               { handOver(t, bitloom, redis) }

func TestFunctionsAloneAreSavedAndOpenedByEitherServer(t *testing.T) {
	t.Parallel()
	for _, route := range [][2]starter{{bitloom, redis}, {redis, bitloom}} {
		source, dir := route[0](t), t.TempDir()
		source.load("add", 7)
		source.must("SET n 100")
		output, err := exec.Command("redis-cli", "-u", "redis://"+source.Addr, "--functions-rdb", dir+"/dump.rdb").CombinedOutput()
		require.NoError(t, err, string(output))
		target := route[1](t, "--dir", dir)
		assert.Equal(t, "7", target.must("FCALL add 1 n"))
		assert.Equal(t, "ERR Unsupported rdb-filter-only option: keys", source.say("REPLCONF rdb-filter-only keys"))

		source.must("SET n 7")
		findings, err := verify(source, target)
		assert.NoError(t, err, findings)
	}
}

// keepWriting calls write with 0, 1, 2… until the result is called.
func keepWriting(write func(ctx context.Context, i int)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var writing sync.WaitGroup
	writing.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			write(context.WithoutCancel(ctx), i)
			time.Sleep(time.Millisecond)
		}
	})
	return func() { cancel(); writing.Wait() }
}

func verify(a, b *server) (string, error) {
	output, err := exec.Command(harness.BitloomOptions(a.t).Path, "verify", "--url", "redis://"+a.Addr, "--against", "redis://"+b.Addr).CombinedOutput()
	return string(output), err
}

func TestARedisUnderLoadIsMigratedAndVerified(t *testing.T) {
	for _, diskless := range []string{"yes", "no"} {
		t.Run("diskless "+diskless, func(t *testing.T) {
			t.Parallel()
			source, target := redis(t, "--repl-diskless-sync", diskless, "--rdb-key-save-delay", "100"), bitloom(t)
			source.fill("old:", 1000, 100)
			client := goredis.NewClient(&goredis.Options{Addr: source.Addr})
			defer client.Close()
			stop := keepWriting(func(ctx context.Context, i int) {
				_, err := client.TxPipelined(ctx, func(p goredis.Pipeliner) error {
					id := strconv.Itoa(i % 500)
					p.SetBit(ctx, "day:"+strconv.Itoa(i%7), int64(i)*7919%1_000_000, 1)
					p.PFAdd(ctx, "visitors", i)
					p.HIncrBy(ctx, "user:"+id, "visits", 1)
					p.Set(ctx, "session:"+id, i, time.Hour)
					p.ZIncrBy(ctx, "ranks", 1.5, id)
					p.LPush(ctx, "recent", i)
					p.LTrim(ctx, "recent", 0, 99)
					return nil
				})
				assert.NoError(t, err)
			})
			defer stop()
			target.follow(source.Addr)
			copied := target.number("master_repl_offset")
			harness.Await(t, "writes to follow the copy", func() bool { return target.number("master_repl_offset") > copied+100_000 })
			stop()
			target.catchUp(source)
			output, err := verify(source, target)
			require.NoError(t, err, output)

			target.must("REPLICAOF NO ONE", "SETBIT day:3 999999 1", "SETBIT day:3 999998 0")
			source.must("SETBIT day:3 999999 1", "SETBIT day:3 999998 1")
			output, err = verify(source, target)
			require.Error(t, err)
			assert.Contains(t, output, "day:3")
		})
	}
}

func TestRedisIsSentStandardCommandsAndTheRestAreRefused(t *testing.T) {
	t.Parallel()
	for _, chained := range []bool{false, true} {
		primary, replica := bitloom(t), redis(t)
		middle := primary
		if chained {
			middle = bitloom(t)
			middle.follow(primary.Addr)
		}
		replica.follow(middle.Addr)
		harness.Await(t, "word of the replica", func() bool { return primary.Do("BF.LOADCHUNK", "f", "x", "x").Text[:13] == "ERR A replica" })
		primary.must("BM.ADD a 1 9 70000", "BM.REM a 9 900000", "BM.ADD b 1 2", "BM.STORE c 1&2 a b", "BITOP ONE d a b", "BITOP DIFF b none none",
			"MSETEX 2 x 1 y 2 EX 1000", "MSETEX 1 x 3 KEEPTTL", "HSETEX h EX 1000 FIELDS 1 f v",
			"ZADD z 5 m", "ZUNIONSTORE u 2 z z AGGREGATE COUNT")
		require.NoError(t, primary.Do("BM.IMPORT", "e", primary.must("BM.EXPORT a")).Err())
		assert.Contains(t, primary.say("ID.ASSIGN ids a"), "dictionaries of ids")
		assert.Contains(t, primary.say("ID.MARK ids day a"), "dictionaries of ids")
		assert.Contains(t, primary.say("BF.RESERVE w 0.01 100 WINDOW 60"), "Bloom filters with a window")
		assert.Contains(t, primary.say("CMS.INITBYDIM s 5 5"), "replicas-have-redisbloom")
		assert.Contains(t, primary.Do("RESTORE", "ids", "0", bitloom(t).must("ID.ASSIGN ids a", "DUMP ids")).Text, "dictionaries of ids")
		replica.equals(primary)
		assert.Equal(t, "1", middle.Info("sync_full"))
	}
}

func TestRedisNeverResumesOverWritesThatItLacks(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), redis(t)
	wire := followThenCut(t, primary, replica)
	primary.must("ID.ASSIGN ids a", "DEL ids")
	wire.mend()
	replica.equals(primary)
	assert.Equal(t, "0", primary.Info("sync_partial_ok"))
}

func TestAFullCopyThatRedisCouldNotLoadIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	for write, reason := range map[string]string{"ID.ASSIGN k a": "dictionaries", "BF.ADD k a": "RedisBloom", "BF.RESERVE k 0.01 9 WINDOW 9": "with a window", "HSETEX k EX 99 FIELDS 1 f v": "Redis 8"} {
		primary.must("DEL k", write)
		assert.Contains(t, primary.another().say("PSYNC ? -1"), reason)
	}
	assert.Equal(t, "0", primary.Info("sync_full"))
}

func TestWaitAOFWorksWithRedisAtEitherEnd(t *testing.T) {
	t.Parallel()
	primary, replica := redis(t), bitloom(t, "--appendonly", "yes")
	replica.follow(primary.Addr)
	requirePromptSyncs(primary, "0")

	primary, replica = bitloom(t), redis(t, "--appendonly", "yes", "--appendfsync", "always")
	replica.follow(primary.Addr)
	primary.must("INCR n")
	assert.Equal(t, []string{"0", "1"}, primary.Do("WAITAOF", "0", "1", "0").Texts())
	replica.equals(primary)
}
