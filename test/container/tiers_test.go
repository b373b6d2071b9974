//go:build cgroup

package container

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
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
