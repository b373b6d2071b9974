package durability

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAFilterWithAWindowIsReplayedToTheStateThatItHad(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	s.must("BF.RESERVE w 1e-9 100000 WINDOW 1", "BF.ADD w first", "BGREWRITEAOF")
	added := 0
	harness.Await(t, "the first item to be forgotten", func() bool {
		added++
		s.must("MULTI", fmt.Sprint("BF.MADD w again ", added), "EXEC")
		s.Do("EVAL", "return redis.call('BF.ADD', KEYS[1], ARGV[1])", "1", "w", fmt.Sprint(-added))
		return s.must("BF.EXISTS w first") == "0"
	})
	want := s.Contents()
	s.kill()
	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents())
	s.must("SAVE")
	assert.Equal(t, "1", s.Info("rdb_windowed_filters"))
}
