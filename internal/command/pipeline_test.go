package command_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/command/bitmaps"
	"github.com/bitloom/bitloom/internal/command/filters"
	"github.com/bitloom/bitloom/internal/command/hashes"
	"github.com/bitloom/bitloom/internal/command/hyperloglog"
	"github.com/bitloom/bitloom/internal/command/keys"
	"github.com/bitloom/bitloom/internal/command/sets"
	"github.com/bitloom/bitloom/internal/command/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
)

func sessionOn(o keyspace.Options) *command.Session {
	o.Databases, o.Budget = 2, memory.NewBudget(1<<30)
	table := command.NewTable(strs.Family, bitmaps.Family, hyperloglog.Family, filters.Family,
		hashes.Family, sets.Family, keys.Family, keys.Databases, command.Transactions)
	return command.NewSession(table, keyspace.New(o), config.NewLive(config.Default()))
}

func TestHotPipelinesDoNotAllocate(t *testing.T) {
	for _, format := range []string{
		"SETBIT big %d000 1", "SETBIT k%d 7 1", "GETBIT big %d000", "GETBIT k%d 7",
		"PFADD visitors u%d", "PFADD visitors%d u", "GET k%d", "GET missing%d", "SET k%d value",
	} {
		s := sessionOn(keyspace.Options{})
		s.Run([][][]byte{bytes.Fields([]byte("SETBIT big 10000000 1")), bytes.Fields([]byte("MSET k1 a k2 b"))})
		var pipeline [][][]byte
		for i := range command.RunLength {
			pipeline = append(pipeline, bytes.Fields(fmt.Appendf(nil, format, i+1)))
		}
		var replies []byte
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			s.Run(pipeline)
			replies = s.Reply.Take()
		}), format)
		assert.NotContains(t, string(replies), "ERR", format)
	}
}

// In a template, K stands for a key and N for a number.
var templates = strings.Split("SET K N,SET K N PX N,GET K,INCR K,APPEND K N,MSET K N K N,MSETNX K N K N,MGET K K K,"+
	"DEL K K,EXISTS K K K,RENAME K K,COPY K K REPLACE,MOVE K 1,PEXPIRE K N,PTTL K,TYPE K,SWAPDB 0 1,"+
	"SETBIT K N 1,SETBIT K N000 1,GETBIT K N,BITCOUNT K,BITOP OR K K K,BITOP XOR K K K K,"+
	"PFADD K N,PFCOUNT K K,PFMERGE K K,BF.ADD K N,CF.ADD K N,HSET K N N,HGETALL K,"+
	"SADD K N N,SMOVE K K N,SUNIONSTORE K K K,SINTERCARD 2 K K,WATCH K K,MULTI,EXEC,EXEC,EXEC,GET,NOSUCH K", ",")

func randomCommand(random *rand.Rand, template string, keys int) (args [][]byte) {
	for i, word := range strings.Fields(template) {
		if word == "K" {
			word = fmt.Sprint("k", random.IntN(keys))
		} else if i > 0 && word[0] == 'N' {
			word = strconv.Itoa(1+random.IntN(99)) + word[1:]
		}
		args = append(args, []byte(word))
	}
	return args
}

func TestRepliesDependNeitherOnShardsNorOnPipelining(t *testing.T) {
	now, random := time.UnixMilli(1e12), rand.New(rand.NewPCG(1, 2))
	withShards := func(n int) *command.Session {
		return sessionOn(keyspace.Options{Shards: n, Clock: func() time.Time { return now }})
	}
	plain, others := withShards(1), []*command.Session{withShards(1), withShards(4), withShards(keyspace.MaxShards)}
	for round := range 1000 {
		keys := []int{24, 2, 1}[round%3] // neighbours with the same key share its lookup
		now = now.Add(time.Millisecond)
		pipeline, template := make([][][]byte, 1+random.IntN(command.RunLength)), templates[0]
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
