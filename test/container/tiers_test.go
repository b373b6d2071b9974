//go:build cgroup

package container

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

// day returns a bitmap of which about that share is set.
func day(t *testing.T, length, percent int) string {
	t.Helper()
	random, bits := seeded.Rand(t), make([]byte, length)
	for range 8 * length * percent / 100 {
		bits[random.IntN(length)] |= 1 << random.IntN(8)
	}
	return string(bits)
}

// The first server stands in for one that was given the days slowly enough to pack each.
func TestDaysThatFitOnlyWhenWarmReopenFromALogAndFromItsRewrite(t *testing.T) {
	const days, limit = 40, 160 * mib
	dir, bits := t.TempDir(), day(t, limit/days, 5)
	roomy := startIn(t, dir, usualLimit, "--auto-aof-rewrite-percentage", "0")
	for i := range days {
		roomy.must("SET", itoa(i), bits)
	}
	roomy.kill()

	s := startIn(t, dir, limit)
	s.rewriteLog()
	s.kill()
	s.launch()
	assert.Equal(t, itoa(days), s.must("DBSIZE"))
	assert.Zero(t, strings.Compare(bits, s.must("GET", itoa(days-1))))
	assert.Less(t, s.InfoInt("used_memory"), limit*55/100)
}

func TestMoreDaysThanFitGoColdAndReopenAndReachAReplica(t *testing.T) {
	const days, limit, writers = 48, 128 * mib, 3
	flags := []string{"--cold-after", "30d", "--maxmemory-policy", "allkeys-lru"}
	primary, bits := start(t, limit, flags...), day(t, 4*mib, 30)
	var loading sync.WaitGroup
	for first := range writers {
		c := primary.Connect(t, harness.RESP2)
		loading.Go(func() {
			for i := first; i < days; i += writers {
				replies := c.Pipeline(command{"SET", itoa(i), bits}, command{"SETBIT", itoa(i / 2), itoa(8*len(bits) + i), "1"})
				assert.NoError(t, errors.Join(replies[0].Err(), replies[1].Err()))
			}
		})
	}
	loading.Wait()
	primary.must("SET", "long", strings.Repeat(bits, 7)) // even its request fits only once more days have gone cold
	primary.must("DEL", "long")
	answers := func(s *server) []string {
		all := repeated(command{"BM.COUNT", "all(1.." + itoa(days) + ")"}, days, func(i int) []string { return []string{itoa(i)} })
		return []string{s.must("DBSIZE"), s.must(all...), s.must("DIGEST", "0"), s.must("DIGEST", itoa(days-1))}
	}
	want := answers(primary)
	assert.Equal(t, itoa(days), want[0])
	primary.kill()
	primary.launch()
	assert.Equal(t, want, answers(primary))

	replica := start(t, limit, flags...)
	replica.follow(primary)
	replica.catchUp(primary)
	assert.Equal(t, want, answers(replica))
}
