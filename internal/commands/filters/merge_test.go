package filters

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMergesReplayToTheSameFilters(t *testing.T) {
	s, replayed := newServer(roomy), newServer(roomy)
	s.do("BF.MADD grown" + numbers(1000))
	s.do("BF.MADD few a b c")
	for _, line := range []string{"BF.MERGE new few none grown", "BF.MERGE few few grown"} {
		require.Equal(t, "+OK\r\n", s.do(line))
	}
	for _, args := range s.journalled(t) {
		replayed.run(args)
	}
	for _, key := range []string{"new", "few"} {
		assert.NotContains(t, s.do("BF.MEXISTS "+key+" a b c"+numbers(1000)), ":0")
		assert.Equal(t, s.dump(key), replayed.dump(key))
	}
}

func TestAMergeThatDoesNotFitChangesNothing(t *testing.T) {
	s := newServer(small)
	s.do("BF.INSERT grown CAPACITY 50 EXPANSION 25000 ITEMS" + numbers(100))
	s.do("BF.INSERT few CAPACITY 50 EXPANSION 25000 ITEMS a")
	s.journalled(t)
	before, used := s.dump("few"), s.store.Budget.Data()
	for _, line := range []string{"BF.MERGE few grown", "BF.MERGE new grown", "BF.MERGE new few grown"} {
		assert.Equal(t, oom, s.do(line), line)
	}
	assert.Equal(t, before, s.dump("few"))
	assert.Nil(t, s.dump("new"))
	assert.Equal(t, used, s.store.Budget.Data())
	assert.Empty(t, s.journalled(t))
}
