package dispatch_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/filters"
	"github.com/bitloom/bitloom/internal/commands/hashes"
	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/commands/ids"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/lists"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/commands/segments"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/commands/sketches"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/commands/zsets"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func sessionOn(o keyspace.Options, more ...command.Family) *dispatch.Session {
	o.Databases, o.Budget = 2, memory.NewBudget(1<<30)
	return sessionIn(keyspace.New(o), more...)
}

func sessionIn(store *keyspace.Store, more ...command.Family) *dispatch.Session {
	table := command.NewTable(append(more, strs.Family, bitmaps.Family, segments.Family, ids.Family, hyperloglog.Family,
		filters.Family, sketches.Family, hashes.Family, lists.Family, sets.Family, zsets.Family, keys.Family, keys.Databases,
		scripts.New(store.Budget, slog.Default(), "8.0.0").Family(), dispatch.Transactions)...)
	return dispatch.NewSession(table, store, config.NewLive(config.Default()))
}

func TestHotPipelinesDoNotAllocate(t *testing.T) {
	for _, format := range []string{
		"SETBIT big %d000 1", "SETBIT k%d 7 1", "GETBIT big %d000", "GETBIT k%d 7",
		"PFADD visitors u%d", "PFADD visitors%d u", "GET k%d", "GET missing%d", "SET k%d value",
	} {
		s := sessionOn(keyspace.Options{})
		s.Run([][][]byte{bytes.Fields([]byte("SETBIT big 10000000 1")), bytes.Fields([]byte("MSET k1 a k2 b"))})
		var pipeline [][][]byte
		for i := range dispatch.RunLength {
			pipeline = append(pipeline, bytes.Fields(fmt.Appendf(nil, format, i+1)))
		}
		var replies []byte
		assert.Zero(t, heaptest.Allocations(t, 100, func() {
			s.Run(pipeline)
			replies = s.Reply.Take()
		}), format)
		assert.NotContains(t, string(replies), "ERR", format)
	}
}

// In a template, K stands for a key and N for a number, and ; for a comma.
var templates = strings.Split("SET K N,SET K N PX N,GET K,INCR K,APPEND K N,MSET K N K N,MSETNX K N K N,MGET K K K,"+
	"DEL K K,EXISTS K K K,RENAME K K,COPY K K REPLACE,MOVE K 1,PEXPIRE K N,PTTL K,TYPE K,SWAPDB 0 1,"+
	"SETBIT K N 1,SETBIT K N000 1,GETBIT K N,BITCOUNT K,BITOP OR K K K,BITOP XOR K K K K,"+
	"PFADD K N,PFCOUNT K K,PFMERGE K K,BF.ADD K N,CF.ADD K N,HSET K N N,HGETALL K,"+
	"HDEL K N,HPEXPIRE K N FIELDS 1 N,PERSIST K,BM.ADD K N N000,BM.STORE K 1|2 K K,BM.COUNT OR K,ID.ASSIGN K N,ID.MARK K K N,ID.FORGET K N,"+
	"CMS.INITBYDIM K 9 2,CMS.INCRBY K N N,TOPK.RESERVE K 2,TOPK.ADD K N,"+
	"RPUSH K N N,LPOP K,BRPOP K 0,LRANGE K 0 -1,LTRIM K 1 -1,LMOVE K K LEFT RIGHT,SORT K,SORT K STORE K,"+
	"ZADD K N N,ZINCRBY K N N,ZPOPMIN K,BZPOPMAX K 0,ZRANGE K 0 -1 WITHSCORES,ZUNIONSTORE K 2 K K,ZRANGESTORE K K 0 1,"+
	"EVAL return(redis.pcall('RPUSH';KEYS[1];1)) 1 K,EVAL return(redis.pcall('HSET';KEYS[1];1;1)) 1 K,"+
	"EVAL redis.pcall('ZCARD';KEYS[1])redis.call('FLUSHDB') 1 K,"+
	"SADD K N N,SMOVE K K N,SUNIONSTORE K K K,SINTERCARD 2 K K,WATCH K K,MULTI,EXEC,EXEC,EXEC,GET,NOSUCH K", ",")

func randomCommand(random *rand.Rand, template string, keys int) (args [][]byte) {
	for i, word := range strings.Fields(template) {
		if word == "K" {
			word = fmt.Sprint("k", random.IntN(keys))
		} else if i > 0 && word[0] == 'N' {
			word = strconv.Itoa(1+random.IntN(99)) + word[1:]
		}
		args = append(args, []byte(strings.ReplaceAll(word, ";", ",")))
	}
	return args
}

func TestRepliesDependNeitherOnShardsNorOnPipelining(t *testing.T) {
	now, random := time.UnixMilli(1e12), seeded.Rand(t)
	withShards := func(n int) *dispatch.Session {
		return sessionOn(keyspace.Options{Shards: n, Clock: func() time.Time { return now }})
	}
	plain, others := withShards(1), []*dispatch.Session{withShards(1), withShards(4), withShards(keyspace.MaxShards)}
	plain.Tx.Store().SetEviction(0, "allkeys-lru", 5, 10, 1) // so it remembers no lookup, even in a transaction
	for round := range 3000 {
		keys := []int{24, 2, 1}[round%3] // neighbours with the same key share its lookup
		now = now.Add(time.Millisecond)
		pipeline, template := make([][][]byte, 1+random.IntN(dispatch.RunLength)), templates[0]
		for i := range pipeline {
			if random.IntN(3) > 0 { // repeats take a path of their own
				template = templates[random.IntN(len(templates))]
			}
			pipeline[i] = randomCommand(random, template, keys)
		}
		for one := range slices.Chunk(pipeline, 1) {
			plain.Run(one)
		}
		want := plain.Reply.Take()
		for i, s := range others {
			s.Run(pipeline)
			require.Equal(t, want, s.Reply.Take(), "session %d: %q", i, pipeline)
		}
	}
}

func TestAKeyThatExpiresDuringAScriptIsGoneForTheNextCommand(t *testing.T) {
	now := time.UnixMilli(1e12)
	s := sessionOn(keyspace.Options{Clock: func() time.Time { return now }}, command.Family{Commands: []command.Command{
		{Name: "dawdle", Arity: 1, Run: func(c *command.Call) error {
			now = now.Add(time.Second)
			c.Reply.OK()
			return nil
		}},
	}})
	var pipeline [][][]byte
	for _, line := range []string{
		"RPUSH k old", "PEXPIRE k 500",
		"EVAL redis.call('LLEN',KEYS[1])redis.call('DAWDLE')return(redis.call('LLEN',KEYS[1])) 1 k",
		"RPUSH k new", "LRANGE k 0 -1",
	} {
		pipeline = append(pipeline, bytes.Fields([]byte(line)))
	}
	s.Run(pipeline)
	assert.Equal(t, ":1\r\n:1\r\n:1\r\n:1\r\n*1\r\n$3\r\nnew\r\n", string(s.Reply.Take()))
}

func TestCommandsWithManyKeysRunInOrderAcrossBatches(t *testing.T) {
	for _, keys := range []int{100, 511, 512, 1024, 1500} {
		exists := [][]byte{[]byte("EXISTS")}
		for range keys {
			exists = append(exists, []byte("k"))
		}
		var pipeline [][][]byte
		for range 10 {
			pipeline = append(pipeline, bytes.Fields([]byte("SET k v")), exists, bytes.Fields([]byte("DEL k")), exists)
		}
		want := strings.Repeat(fmt.Sprintf("+OK\r\n:%d\r\n:1\r\n:0\r\n", keys), 10)

		s := sessionOn(keyspace.Options{})
		s.Run(pipeline)
		assert.Equal(t, want, string(s.Reply.Take()))

		s.Run(slices.Concat([][][]byte{{[]byte("MULTI")}}, pipeline, [][][]byte{{[]byte("EXEC")}}))
		assert.Equal(t, "+OK\r\n"+strings.Repeat("+QUEUED\r\n", 40)+"*40\r\n"+want, string(s.Reply.Take()))
	}
}
