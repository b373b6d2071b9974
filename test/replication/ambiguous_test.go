//go:build redis

package replication

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestRedisStoresWhatItsPrimaryDidWhereOrderIsUnspecified(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), redis(t)
	replica.follow(primary.Addr)
	random := seeded.Rand(t)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] + " " }
	for i := range 200 {
		member := strconv.Itoa(i * 7919 % 1000)
		primary.must("RPUSH list "+member, "SADD set "+member, "ZADD zset "+pick("1", "2")+member, "SET w:"+member+" "+pick("1", "2", "0x10"))
		for _, key := range []string{"a ", "b ", "c "} {
			primary.must("ZADD " + key + pick("0.1", "0.2", "0.3", "1e16", "inf", "-inf") + member)
		}
	}
	for i := range 100 {
		destination := "d" + strconv.Itoa(i) + " "
		primary.must("SORT "+pick("list", "set", "zset", "none")+pick("", "STORE decoy")+pick("BY w:*", "BY w:*", "BY nosort", "")+
			pick("ALPHA", "")+pick("DESC", "")+pick("LIMIT 0 5", "LIMIT 90 20", "")+pick("GET # GET w:*", "GET store", "")+"STORE "+destination,
			pick("ZUNIONSTORE", "ZINTERSTORE")+"z"+destination+"3 "+pick("a b c", "c b a", "a zset set")+pick("", "WEIGHTS 0 1 0.1", "AGGREGATE MIN"))
	}
	replica.equals(primary)
	assert.Equal(t, "1", primary.Info("sync_full"))
}

func TestASortFromRedisPassesThroughBitloomToRedisWithoutAFullCopy(t *testing.T) {
	t.Parallel()
	primary, middle, last := redis(t), bitloom(t), redis(t)
	middle.follow(primary.Addr)
	last.follow(middle.Addr)
	primary.must("RPUSH l 2 1", "SORT l STORE d", "ZADD z 1 m", "ZUNIONSTORE u 3 z z z")
	last.equals(primary)
	assert.Equal(t, "1", middle.Info("sync_full"))
}
