package filters

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestAWindowFollowsTheClockAndTheJournalHasEachNewQuarter(t *testing.T) {
	s := newServer(roomy)
	for _, step := range []struct {
		wait                    time.Duration
		sent, reply, journalled string
	}{
		{0, "BF.RESERVE w 1e-9 10 WINDOW 4", "+OK\r\n", "BF.RESERVEWINDOW w 1e-9 10 4"},
		{0, "BF.MADD w a b", "*2\r\n:1\r\n:1\r\n", "BF.ADVANCE w 1800000000000; BF.MADD w a b"},
		{999, "BF.ADD w a", ":0\r\n", ""},
		{1, "BF.ADD w a", ":0\r\n", "BF.ADVANCE w 1800000001000; BF.ADD w a"},
		{3999, "BF.MEXISTS w a b", "*2\r\n:1\r\n:1\r\n", ""},
		{0, "BF.CARD w", ":2\r\n", ""},
		{1, "BF.MEXISTS w a b", "*2\r\n:1\r\n:0\r\n", ""},
		{0, "BF.INFO w ITEMS", "*1\r\n:1\r\n", ""},
		{1000, "BF.EXISTS w a", ":0\r\n", ""},
		{0, "BF.INSERT w ITEMS a", "*1\r\n:1\r\n", "BF.ADVANCE w 1800000006000; BF.INSERT w ITEMS a"},
	} {
		s.now = s.now.Add(step.wait * time.Millisecond)
		assert.Equal(t, step.reply, s.do(step.sent), step.sent)
		assert.Equal(t, step.journalled, s.journalledText(t), step.sent)
	}
}

func TestAReplayOfAWindowAtAnotherTimeReachesTheSameStateAndPassesItOn(t *testing.T) {
	r, servers := seeded.Rand(t), []*server{newServer(roomy), newServer(roomy), newServer(roomy)}
	primary := servers[0]
	primary.do("BF.RESERVE w 0.01 200 WINDOW 2")
	for range 2000 {
		primary.now = primary.now.Add(time.Duration(r.IntN(50)-15) * time.Millisecond) // sometimes back
		primary.do(fmt.Sprintf([]string{"BF.ADD w %d", "BF.MADD w x %d", "BF.INSERT w NOCREATE ITEMS %d y", "BF.EXISTS w %d"}[r.IntN(4)], r.IntN(500)))
	}
	for i, replica := range servers[1:] {
		replica.now = replica.now.Add(time.Duration(i+1) * time.Hour)
		replay := dispatch.NewReplaySession(command.NewTable(Family, Replayed), replica.store, replica.settings, func(err error) { t.Error(err) })
		for _, args := range servers[i].journalled(t) {
			_, err := replay.Replay([][][]byte{args})
			require.NoError(t, err)
		}
		require.NotEmpty(t, replica.dump("w"))
		assert.Equal(t, primary.dump("w"), replica.dump("w"))
	}
}

func TestAWindowThatRedisBloomIgnoredIsIgnoredInItsLog(t *testing.T) {
	s := newServer(roomy)
	s.Tx.Mode = keyspace.Replay
	s.do("BF.RESERVE f 0.01 100 WINDOW 60")
	assert.Equal(t, "BF.RESERVE f 0.01 100 EXPANSION 2", s.journalledText(t))
}

func TestAWindowedFilterAllocatesNothing(t *testing.T) {
	s := newServer(roomy)
	s.do("BF.RESERVE w 0.01 1000 WINDOW 60")
	for _, line := range []string{"BF.ADD w a", "BF.MADD w" + numbers(100), "BF.EXISTS w a", "BF.MEXISTS w" + numbers(100)} {
		batch := [][][]byte{bytes.Fields([]byte(line))}
		assert.Zero(t, heaptest.Allocations(t, 100, func() {
			s.Run(batch)
			s.Reply.Take()
		}), line)
	}
}
