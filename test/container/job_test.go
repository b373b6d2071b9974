//go:build cgroup

package container

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

// volumeOfVersion15 is a snapshot that Redis 8.8 wrote, under the header of 8.10 and with no checksum.
func volumeOfVersion15(t *testing.T) (dir string) {
	t.Helper()
	snapshot, err := os.ReadFile("../durability/testdata/redis-8.8/dump.rdb")
	require.NoError(t, err)
	copy(snapshot, "REDIS0015")
	clear(snapshot[len(snapshot)-8:])
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), snapshot, 0o600))
	return dir
}

func TestANewRedisVolumeTakesAMonthOfLoginsAndKeepsThemThroughAKill(t *testing.T) {
	const users, regulars, days, loginsPerDay = 100_000_000, 1_000_000, 30, 500_000
	s := startIn(t, volumeOfVersion15(t), usualLimit)
	random, daysOf := seeded.Rand(t), make([]uint32, regulars)
	var keys []string
	for day := range days {
		keys = append(keys, "month:"+itoa(day))
		login := func(int) []string {
			user := random.IntN(regulars)
			daysOf[user] |= 1 << day
			return []string{itoa(user * (users / regulars))}
		}
		var commands []command
		for range loginsPerDay / 1000 {
			commands = append(commands, repeated(command{"BM.ADD", keys[day]}, 990, login))
			for i := range 10 {
				commands = append(commands, command{"SETBIT", keys[day], login(i)[0], "1"})
			}
		}
		for _, reply := range s.Pipeline(commands...) {
			require.NoError(t, reply.Err())
		}
	}
	count := func(wanted func(days uint32) bool) string {
		n := 0
		for _, days := range daysOf {
			if wanted(days) {
				n++
			}
		}
		return itoa(n)
	}

	s.kill()
	s.launch()
	for _, e := range harness.LoadTranscript(t, "../durability/testdata/redis-8.8/expected.txt") {
		if e.Args[0] != "DBSIZE" {
			assert.Equal(t, e.Replies[harness.RESP2], s.Do(e.Args...).Raw, e.Args)
		}
	}
	s.must("SELECT", "0")
	retention := s.Do(append(command{"BM.RETENTION"}, keys...)...).Texts()
	require.Len(t, retention, days)
	for day, key := range keys {
		assert.Equal(t, count(func(days uint32) bool { return days>>day&1 == 1 }), s.must("BITCOUNT", key), "DAU")
		assert.Equal(t, count(func(days uint32) bool { return days&(days>>day)&1 == 1 }), retention[day], "retention")
	}
	s.must(append(command{"BITOP", "OR", "mau"}, keys...)...)
	assert.Equal(t, count(func(days uint32) bool { return days != 0 }), s.must("BITCOUNT", "mau"))
}
