//go:build cgroup

package container

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// growers each add about a megabyte to one key.
var growers = map[string]func(step int) command{
	"list": func(step int) command {
		return repeated(command{"RPUSH", "k"}, 1000, func(i int) []string { return []string{noise(step<<20+i, 1000)} })
	},
	"hash": func(step int) command {
		return repeated(command{"HSET", "k"}, 4000, func(i int) []string { return []string{itoa(step<<20 + i), noise(i, 200)} })
	},
	"set": func(step int) command {
		return repeated(command{"SADD", "k"}, 10_000, func(i int) []string { return []string{noise(step<<20+i, 90)} })
	},
	"sorted set": func(step int) command {
		return repeated(command{"ZADD", "k"}, 5000, func(i int) []string { return []string{itoa(i), noise(step<<20+i, 80)} })
	},
	"dictionary": func(step int) command {
		return repeated(command{"ID.ASSIGN", "k"}, 10_000, func(i int) []string { return []string{noise(step<<20+i, 90)} })
	},
	"stream": func(step int) command {
		return command{"EVAL", "for i = 1, 1000 do redis.call('XADD', KEYS[1], '*', 'f', ARGV[1]) end", "1", "k", noise(step, 1000)}
	},
	"string": func(step int) command { return command{"APPEND", "k", noise(step, mib)} },
	"many keys": func(step int) command {
		return repeated(command{"MSET"}, 100, func(i int) []string { return []string{itoa(step<<20 + i), noise(i, 10_000)} })
	},
}

func TestAServerThatOneKeyFillsReopensAndIsCopiedTwice(t *testing.T) {
	const limit = 160 * mib
	for name, grow := range growers {
		t.Run(name, func(t *testing.T) {
			primary, replica := start(t, limit), start(t, limit)
			primary.fill(limit, grow)
			require.Greater(t, primary.InfoInt("used_memory"), limit*6/10)
			primary.rewriteLog()
			for range 2 { // the second copy does not fit beside the first
				replica.follow(primary)
				replica.catchUp(primary)
				replica.must("REPLICAOF", "NO", "ONE")
			}
			primary.reopens()
			assert.Equal(t, primary.Contents(), replica.Contents())
		})
	}
}

func TestAServerThatPendingEntriesFillReopens(t *testing.T) {
	const limit, entries = 96 * mib, "20000"
	s := start(t, limit)
	s.must("EVAL", "for i = 1, ARGV[1] do redis.call('XADD', KEYS[1], '*', 'f', i) end", "1", "k", entries)
	for group := range 100 {
		s.must("XGROUP", "CREATE", "k", itoa(group), "0")
	}
	s.fill(limit, func(group int) command { return command{"XREADGROUP", "GROUP", itoa(group), "c", "STREAMS", "k", ">"} })
	require.Greater(t, s.InfoInt("used_memory"), limit*6/10)
	groups := s.Do("XINFO", "GROUPS", "k").Raw
	for range 2 { // from commands, and then from a snapshot
		s.kill()
		s.launch()
		require.Equal(t, groups, s.Do("XINFO", "GROUPS", "k").Raw)
		s.rewriteLog()
	}
}

func TestAServerThatDigestsOrLibrariesFillReopens(t *testing.T) {
	const limit = 96 * mib
	for name, add := range map[string]func(step int) command{
		"t-digests": func(step int) command {
			return command{"EVAL", `redis.call('TDIGEST.CREATE', KEYS[1], 'COMPRESSION', 5000)
				for i = 1, 5000 do redis.call('TDIGEST.ADD', KEYS[1], i, -i) end
				return redis.call('TDIGEST.QUANTILE', KEYS[1], 0.5)`, "1", itoa(step)}
		},
		"libraries of code": func(step int) command {
			return loadLibrary(step, strings.Repeat("do local f = function(a) return a .. 'b' end end\n", 200))
		},
		"libraries of variables": func(step int) command {
			return loadLibrary(step, "for i = 1, 1000 do kept[i] = {id = i} end")
		},
	} {
		t.Run(name, func(t *testing.T) {
			primary, replica := start(t, limit), start(t, limit)
			primary.fill(limit, add)
			require.Greater(t, len(primary.Contents()), 5)
			replica.follow(primary)
			replica.catchUp(primary)
			assert.Equal(t, primary.Contents(), replica.Contents())
			primary.reopens()
			primary.rewriteLog()
			primary.reopens()
		})
	}
}

// loadLibrary returns a command that loads a library whose function holds on to the table kept.
func loadLibrary(n int, code string) command {
	return command{"FUNCTION", "LOAD", fmt.Sprintf(
		"#!lua name=l%d\nlocal kept = {}\nredis.register_function('f%[1]d', function()\nreturn #kept end)\n%s", n, code)}
}

func TestAFilterThatFillsTheServerReopens(t *testing.T) {
	s := start(t, 160*mib)
	s.must("BF.RESERVE", "f", "0.001", "55000000")
	s.must(repeated(command{"BF.MADD", "f"}, 20_000, func(i int) []string { return []string{itoa(i)} })...)
	s.rewriteLog()
	s.reopens()
}

func TestALongListReopensAfterAShutdown(t *testing.T) {
	s := start(t, usualLimit)
	s.fill(240*mib, growers["list"])
	length := s.must("LLEN", "k")
	s.rewriteLog()
	require.NoError(t, s.Stop())
	s.launch()
	assert.Equal(t, length, s.must("LLEN", "k"))
}

func TestAReplayPacksBitmapsAsTimeDidAndEvictsNothing(t *testing.T) {
	servers := []*server{start(t, usualLimit), start(t, usualLimit, "--maxmemory", "250mb", "--maxmemory-policy", "allkeys-lru")}
	random := seeded.Rand(t)
	for _, key := range []string{"a", "b"} {
		add := repeated(command{"BM.ADD", key}, 250_000, func(int) []string { return []string{itoa(random.IntN(100_000_000))} })
		for _, s := range servers {
			s.must(add...)
		}
	}
	for round := range 3 {
		for _, s := range servers {
			for i := range 15 {
				s.must("BITOP", "OR", itoa(15*round+i), "a", "b")
			}
		}
		for _, s := range servers {
			await(t, "the results to be packed", func() bool { return s.InfoInt("used_memory") < 60*mib })
		}
	}
	for _, s := range servers {
		count := s.must("BITCOUNT", "44")
		s.kill()
		s.launch()
		assert.Equal(t, "47", s.must("DBSIZE"))
		assert.Equal(t, count, s.must("BITCOUNT", "44"))
		assert.Less(t, s.InfoInt("used_memory"), 60*mib)
	}
}

func TestTheLargestTransactionThatIsAcceptedReachesAReplicaAndReopens(t *testing.T) {
	const limit = 160 * mib
	for name, write := range map[string]func(s *server, megabytes int) error{
		"MULTI": func(s *server, megabytes int) error {
			s.must("MULTI")
			for i := range megabytes {
				s.Do("SET", itoa(i), noise(i, mib))
			}
			return s.Do("EXEC").Err()
		},
		"script": func(s *server, megabytes int) error {
			return s.Do("EVAL", "for i = 1, ARGV[1] do redis.call('SET', i, ARGV[2]) end", "0", itoa(megabytes), noise(0, mib)).Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			primary, replica := start(t, limit), start(t, limit)
			replica.follow(primary)
			megabytes := 64
			for ; ; megabytes -= 3 {
				primary.must("FLUSHALL")
				replica.catchUp(primary)
				err := write(primary, megabytes)
				replica.catchUp(primary)
				if err == nil {
					break
				}
				require.ErrorContains(t, err, "OOM")
			}
			assert.Greater(t, megabytes, 25)
			assert.Equal(t, itoa(megabytes), replica.must("DBSIZE"))
			primary.reopens()
		})
	}
}

func TestTheLongestElementsReopenBesideAllThatFitsAfterThem(t *testing.T) {
	const limit = 128 * mib
	long := noise(0, limit/12)
	for _, add := range []command{{"HSET", "long", "f", long}, {"SADD", "long", long}, {"RPUSH", "long", long}, {"ZADD", "long", "1", long}} {
		t.Run(add[0], func(t *testing.T) {
			s := start(t, limit)
			s.must("SELECT", "1") // so that it is loaded last
			assert.Contains(t, s.Do(append(add[:len(add)-1:len(add)-1], long+"x")...).Text, "OOM a key or element")
			s.must(add...)
			s.must("SELECT", "0")
			s.fill(limit, growers["string"])
			s.rewriteLog()
			s.kill()
			s.launch()
			s.must("DEL", "k")
			s.must("SELECT", "1")
			assert.Equal(t, "1", s.must("EXISTS", "long"))
		})
	}
}
