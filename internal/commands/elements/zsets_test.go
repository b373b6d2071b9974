package elements_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestBlockingPopsAreJournalledAsPlainOnes(t *testing.T) {
	s := newServer(true)
	s.do("ZADD z 1 a 2 b 3 c 4 d")
	s.journalled(t)
	s.do("BZPOPMIN none z 0", "BZPOPMAX none 0", "ZADD z 4 d", "BZMPOP 0 2 none z MAX COUNT 9")
	assert.Equal(t, []string{"zpopmin z 1", "zpopmax z 3"}, s.journalled(t))
}

func TestRangesOfStringsAreJournalledByRankWhereScoresDiffer(t *testing.T) {
	s := newServer(true)
	s.do("ZADD mixed 1 a 2 b 3 c 4 d", "ZADD level 0 a 0 b")
	s.journalled(t)
	s.do("ZRANGESTORE d mixed + [b BYLEX REV LIMIT 1 5", "ZRANGESTORE d mixed - (a BYLEX", "ZREMRANGEBYLEX mixed (a [c",
		"ZREMRANGEBYLEX mixed [x +", "ZRANGESTORE d level - + BYLEX", "ZREMRANGEBYLEX level - [a")
	assert.Equal(t, []string{
		"ZRANGESTORE d mixed 1 2", "ZRANGESTORE d mixed 1 0", "ZREMRANGEBYRANK mixed 1 2",
		"ZRANGESTORE d level - + BYLEX", "ZREMRANGEBYLEX level - [a",
	}, s.journalled(t))
}

var zsetWrites = []string{
	"ZADD K N N N N", "ZADD K GT N N", "ZINCRBY K N N", "ZREM K N N", "ZPOPMIN K", "ZPOPMAX K N", "BZMPOP 0 2 K K MIN COUNT N",
	"ZREMRANGEBYSCORE K N N", "ZREMRANGEBYRANK K N N", "ZRANGESTORE K K N -1", "ZUNIONSTORE K 2 K K WEIGHTS 0.1 N",
	"ZINTERSTORE K 2 K K", "ZDIFFSTORE K 2 K K", "COPY K K REPLACE", "RENAME K K", "ZADD K 1 " + strings.Repeat("long", 200),
	"ZADD K" + numbered(" N m%d", 400), "ZADD K XX" + numbered(" N absent%d", 400), "ZREMRANGEBYLEX K [m2 [m3", "ZRANGESTORE K K [m1 [m3 BYLEX",
}

func TestSortedSetsReplayToTheSameStateAndEveryByteIsCounted(t *testing.T) {
	r, s, replica := seeded.Rand(t), newServer(true), newServer(false)
	replica.Tx.Mode = keyspace.Replay
	_, err := replica.settings.Set("zset-max-listpack-entries", "0") // no result may depend on the form
	require.NoError(t, err)
	lists := []string{"ZRANGE z0 0 -1 WITHSCORES", "ZRANGE z1 0 -1 WITHSCORES", "ZRANGE z2 0 -1 WITHSCORES"}
	for range 40 {
		s.Tx.Lock(s.Tx.Store().AllShards())
		snapshot := s.Tx.Databases().Snapshot()
		s.Tx.Unlock()
		for range 50 {
			words := strings.Fields(zsetWrites[r.IntN(len(zsetWrites))])
			for i, word := range words {
				switch word {
				case "K":
					words[i] = "z" + strconv.Itoa(r.IntN(3))
				case "N":
					words[i] = strconv.Itoa(r.IntN(40))
				}
			}
			s.do(strings.Join(words, " "))
		}
		snapshot.Close()
		require.NotContains(t, replica.do(s.journalled(t)...), "-ERR")
		require.Equal(t, s.do(lists...), replica.do(lists...))
	}
	s.do("DEL z0 z1 z2")
	assert.Zero(t, s.Tx.Store().Budget.Data())
}

func TestAFullServerRefusesLargeSortedSetsButStillCombinesThem(t *testing.T) {
	s, oom := newServer(false), "-"+string(command.ErrOOM)
	s.do("ZADD z" + numbered(" 1 m%d", 20_000))
	assert.Equal(t, oom, s.do("ZRANDMEMBER z -9223372036854775807"))
	assert.Equal(t, ":20000 :1", s.do("ZUNIONSTORE u 120"+strings.Repeat(" z", 120), "DEL u"))
	budget := s.Tx.Store().Budget
	budget.SetMaxMemory(budget.Data() + 50_000)
	for _, line := range []string{"ZUNIONSTORE u 1 z", "ZRANGESTORE u z 0 -1", "ZADD u" + numbered(" 1 m%d", 20_000), "COPY z u"} {
		assert.Equal(t, oom+" :0", s.do(line, "EXISTS u"))
	}
	assert.Regexp(t, `^\*20000 `, s.do("ZUNION 2 z z"))
}

// inEachForm returns servers whose key z holds a small and a large sorted set, and the pairs that fill it.
func inEachForm(t *testing.T) map[*server]string {
	t.Helper()
	fills := map[*server]string{}
	for encoding, members := range map[string]int{"listpack": 100, "skiplist": 2000} {
		s, fill := newServer(true), numbered(" %[1]d m%[1]d", members)
		require.Contains(t, s.do("ZADD z"+fill, "OBJECT ENCODING z"), encoding)
		s.Tx.Store().Observe(s)
		fills[s] = fill
	}
	return fills
}

func TestSortedSetsKeepTheirDeadlineUnlessReplaced(t *testing.T) {
	for s := range inEachForm(t) {
		s.do("PEXPIRE z 50", "ZADD z 1 "+strings.Repeat("long", 50), "ZINCRBY z 1 m1", "ZREM z m2", "ZPOPMIN z", "ZREMRANGEBYRANK z 0 9")
		assert.Equal(t, ":50", s.do("PTTL z"))
		for _, line := range []string{"ZUNIONSTORE z 1 z", "ZINTERSTORE z 1 z", "ZDIFFSTORE z 1 z", "ZRANGESTORE z z 0 -1"} {
			s.do("PEXPIRE z 50", line)
			assert.Equal(t, ":-1", s.do("PTTL z"), line)
		}
	}
}

func TestExpiredSortedSetsAreMissingAndGiveTheirMemoryBack(t *testing.T) {
	for s, fill := range inEachForm(t) {
		for line, want := range map[string]string{
			"": "", "ZCARD z": ":0", "ZSCORE z m1": "$-1", "ZRANGE z 0 -1": "*0", "ZADD z XX 1 m1": ":0", "ZPOPMIN z": "*0",
			"BZMPOP 0 1 z MIN": "*-1", "ZUNION 2 z z": "*0", "ZINTERSTORE z 1 z": ":0", "ZRANGESTORE z z 0 -1": ":0",
		} {
			s.do("ZADD z"+fill, "PEXPIRE z 50")
			s.journalled(t)
			if s.now, s.events = s.now+51, nil; line == "" {
				s.sweep()
			} else {
				assert.Equal(t, want, s.do(line), line)
			}
			assert.Equal(t, "expired:z", strings.ReplaceAll(strings.Join(s.events, " "), " keymiss:z", ""), line)
			assert.Equal(t, []string{"DEL z"}, s.journalled(t), line)
			assert.Zero(t, s.Tx.Store().Budget.Data(), line)
		}
	}
}

func TestSortedSetsAreEvictedToMakeRoomForOthers(t *testing.T) {
	for s, fill := range inEachForm(t) {
		store := s.Tx.Store()
		limit := memory.SmallAllocation + 10*store.Budget.Data()
		store.SetEviction(limit, "volatile-ttl", 64, 10, 1)
		for i := range 30 {
			key := " z" + strconv.Itoa(i)
			require.NotContains(t, s.do("ZADD"+key+fill, "EXPIRE"+key+" "+strconv.Itoa(100+i)), "-")
		}
		assert.Equal(t, ":1 :0 :1", s.do("EXISTS z", "EXISTS z0", "EXISTS z29"))
		assert.LessOrEqual(t, store.Budget.Data(), limit)
		assert.Contains(t, s.events, "evicted:z0")
		assert.Contains(t, s.journalled(t), "DEL z0")
		s.do("DEL z" + numbered(" z%d", 30))
		assert.Zero(t, store.Budget.Data())
	}
}

func TestHotSortedSetCommandsDoNotAllocate(t *testing.T) {
	for _, members := range []int{8, 600} {
		s := newServer(false)
		s.do("ZADD z 0.25 x" + numbered(" %[1]d m%[1]d", members))
		for _, lines := range []string{
			"ZADD z 1.5 m1;ZADD z GT CH 6 m1", "ZINCRBY z 0.1 x", "ZSCORE z x", "ZMSCORE z x y", "ZREVRANK z m3 WITHSCORE", "ZCARD z",
			"ZRANGE z 0 9 WITHSCORES", "ZREVRANGEBYSCORE z +inf (0.5 LIMIT 1 5", "ZCOUNT z -inf 3", "ZRANGEBYLEX z - [m", "ZSCORE none x",
			"ZPOPMIN z;ZADD z 0 m0", "ZREM z m2;ZADD z 2 m2", "ZRANDMEMBER z", "BZPOPMIN none z 0;ZADD z 0 m0",
		} {
			var pipeline [][][]byte
			for line := range strings.SplitSeq(lines, ";") {
				pipeline = append(pipeline, bytes.Fields([]byte(line)))
			}
			assert.Zero(t, heaptest.Allocations(t, 20, func() {
				s.Run(pipeline)
				s.Reply.Take()
			}), "%s, among %d", lines, members)
		}
	}
}
