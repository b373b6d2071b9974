package persist_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

func TestASavePointNeedsBothItsTimeAndItsChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, disktest.New(dataDir), "--save", "3600 1 60 3")
		savesAfter := func(wait time.Duration, writes ...string) int64 {
			s.write(writes...)
			time.Sleep(wait)
			s.RunDueJob()
			return s.Status().Save.Successes
		}
		assert.EqualValues(t, 0, savesAfter(59*time.Second, "INCR n", "INCR n", "INCR n"))
		assert.EqualValues(t, 1, savesAfter(time.Second))
		assert.EqualValues(t, 1, savesAfter(59*time.Minute, "INCR n", "INCR n"))
		assert.EqualValues(t, 2, savesAfter(time.Minute))
		assert.EqualValues(t, 2, savesAfter(24*time.Hour))
		assert.EqualValues(t, 3, savesAfter(0, "FLUSHALL"))
	})
}

func TestTheLogIsRewrittenOnceItIsLargeAndHasGrownEnough(t *testing.T) {
	s := start(t, disktest.New(dataDir), "--auto-aof-rewrite-min-size", "10kb", "--rdbcompression", "no")
	rewritesAfter := func(size int) int64 {
		s.write("SET v " + strings.Repeat("x", size))
		s.RunDueJob()
		return s.Status().Rewrite.Successes - 1 // the first made the log
	}
	assert.EqualValues(t, 0, rewritesAfter(8<<10))
	assert.EqualValues(t, 1, rewritesAfter(20<<10))
	assert.EqualValues(t, 1, rewritesAfter(19<<10))
	assert.EqualValues(t, 2, rewritesAfter(2<<10))
	assert.Len(t, s.files.Files(), 3, "the old parts are deleted")
	s.set("auto-aof-rewrite-percentage", "0")
	assert.EqualValues(t, 2, rewritesAfter(100<<10))
}

func TestDeadlinesHoldAcrossARestartAndCommandsReplayAsTheyRan(t *testing.T) {
	for _, from := range []string{"increments", "base", "snapshot"} {
		synctest.Test(t, func(t *testing.T) {
			s := start(t, disktest.New(dataDir), "--appendonly", pick(from == "snapshot", "no", "yes"))
			s.write("SET brief 1 EX 10", "SET saved 1 EX 10", "SET long 1 EX 100", "SET reborn 7 EX 1",
				"HSET h brief 1 saved 1 reborn 7 plain 1", "HEXPIRE h 10 FIELDS 2 brief saved", "HEXPIRE h 1 FIELDS 1 reborn",
				"HSETEX emptied EX 10 FIELDS 1 f 1")
			if from == "base" {
				s.rewrite()
			}
			time.Sleep(5 * time.Second)
			s.write("INCR brief", "COPY brief copy", "PERSIST copy", "PERSIST saved", "INCR reborn",
				"HINCRBY h brief 1", "HPERSIST h FIELDS 1 saved", "HINCRBY h reborn 1")
			if from == "snapshot" {
				s.save()
			}
			time.Sleep(15 * time.Second)

			s = start(t, s.killed())
			sweeper := s.Store.NewLocker()
			for range 10 {
				sweeper.Sweep(0)
				sweeper.Sweep(1)
			}
			assert.Equal(t, "5", s.run("DBSIZE").Text, from)
			assert.Equal(t, "3", s.run("HLEN h").Text, from)
			assert.Equal(t, []string{"", "2", "1", "1"}, s.run("MGET brief copy saved reborn").Texts(), from)
			assert.Equal(t, []string{"", "1", "1", "1"}, s.run("HMGET h brief saved reborn plain").Texts(), from)
			assert.Equal(t, "80", s.run("TTL long").Text, from)
		})
	}
}
