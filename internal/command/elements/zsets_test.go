package elements_test

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
)

func TestBlockingPopsAreJournalledAsPlainOnes(t *testing.T) {
	s := newServer(true)
	s.do("ZADD z 1 a 2 b 3 c 4 d")
	s.journalled(t)
	s.do("BZPOPMIN none z 0", "BZPOPMAX none 0", "ZADD z 4 d", "BZMPOP 0 2 none z MAX COUNT 9")
	assert.Equal(t, []string{"zpopmin z 1", "zpopmax z 3"}, s.journalled(t))
}

var zsetWrites = []string{
	"ZADD K N N N N", "ZADD K GT N N", "ZINCRBY K N N", "ZREM K N N", "ZPOPMIN K", "ZPOPMAX K N", "BZMPOP 0 2 K K MIN COUNT N",
	"ZREMRANGEBYSCORE K N N", "ZREMRANGEBYRANK K N N", "ZRANGESTORE K K N -1", "ZUNIONSTORE K 2 K K WEIGHTS 0.1 N",
	"ZINTERSTORE K 2 K K", "ZDIFFSTORE K 2 K K", "COPY K K REPLACE", "RENAME K K", "ZADD K 1 " + strings.Repeat("long", 200),
	"ZADD K" + numbered(" N m%d", 400),
}

func TestSortedSetsReplayToTheSameStateAndEveryByteIsCounted(t *testing.T) {
	r, s, replica := rand.New(rand.NewPCG(1, 0)), newServer(true), newServer(false)
	replica.Tx.Mode = keyspace.Replay
	lists := []string{"ZRANGE z0 0 -1 WITHSCORES", "ZRANGE z1 0 -1 WITHSCORES", "ZRANGE z2 0 -1 WITHSCORES"}
	for range 40 {
		s.Tx.Lock(s.Tx.Store().AllShards())
		snapshot := s.Tx.Snapshot()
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
			assert.Zero(t, testing.AllocsPerRun(20, func() {
				s.Run(pipeline)
				s.Reply.Take()
			}), "%s, among %d", lines, members)
		}
	}
}
