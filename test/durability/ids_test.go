package durability

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func assignment(key string, first, end int) string {
	words := []string{"ID.ASSIGN", key}
	for n := first; n < end; n++ {
		words = append(words, fmt.Sprintf("17900000000%08d", n))
	}
	return strings.Join(words, " ")
}

func TestADictionaryThatGrowsDuringARewriteSurvivesAKill(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	s.must(assignment("d", 0, 20_000), "COPY d copy", "BGREWRITEAOF", assignment("d", 10_000, 30_000), assignment("copy", 50_000, 51_000))
	s.AwaitInfo("aof_rewrite_in_progress", "0")
	s.must(assignment("d", 40_000, 41_000))
	want := s.Contents()
	s.kill()
	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents())
	assert.Equal(t, []string{"31000", "21000"}, []string{s.must("ID.CARD d"), s.must("ID.CARD copy")})
}

func TestAForgottenIDIsInNoLaterFileAndItsOffsetStaysTaken(t *testing.T) {
	t.Parallel()
	const leaving = " ada@example.com 0f8fad5b-d9cb-469f-a165-70867728950e 1790123456789012480"
	s := start(t, t.TempDir(), "--rdbcompression", "no")
	mentions := func() (count int) {
		all := []byte(s.must("DUMP d"))
		for _, path := range append(glob(t, filepath.Join(s.Dir, "*.rdb")), glob(t, filepath.Join(s.Dir, "appendonlydir", "*"))...) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			all = append(all, data...)
		}
		for id := range strings.FieldsSeq(leaving) {
			count += bytes.Count(all, []byte(id))
		}
		return count
	}
	s.must("ID.MARK d mon bob"+leaving, "SAVE")
	require.Equal(t, 9, mentions(), "each is in the payload, the snapshot and the log")
	require.Equal(t, "3", s.must("ID.FORGET d"+leaving))
	want := s.Contents()
	s.kill()
	s = start(t, s.Dir, "--rdbcompression", "no")
	assert.Equal(t, want, s.Contents(), "after a replay")

	s.must("SAVE", "BGREWRITEAOF")
	s.AwaitInfo("aof_rewrite_in_progress", "0")
	assert.Zero(t, mentions())
	s.kill()
	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents(), "after a rewrite")
	assert.Equal(t, []string{"3", "7"}, []string{s.must("ID.MARK d mon bob" + leaving), s.must("BITCOUNT mon")})
}

func TestInfoSaysWhetherTheLastSnapshotHasADictionary(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	s.must("ID.ASSIGN a x", "ID.ASSIGN b x", "SAVE")
	assert.Equal(t, "2", s.Info("rdb_id_dictionaries"))
	s.must("DEL a b", "SAVE")
	assert.Equal(t, "0", s.Info("rdb_id_dictionaries"))
}

func TestADictionaryIsMeasuredAndRestoredButNeverEvicted(t *testing.T) {
	t.Parallel()
	const count = 10_000
	s := start(t, t.TempDir(), "--maxmemory", "2mb", "--maxmemory-policy", "allkeys-lru")
	usage, err := strconv.Atoi(s.must(assignment("d", 0, count), "MEMORY USAGE d"))
	require.NoError(t, err)
	assert.InDelta(t, count*16, usage, count*2)

	payload := s.must("DUMP d")
	require.NoError(t, s.Do("RESTORE", "restored", "100000", payload).Err())
	for _, policy := range []string{"allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-ttl", "volatile-lru"} {
		s.must("CONFIG SET maxmemory-policy "+policy, "CONFIG RESETSTAT")
		for n := range 300 {
			require.NoError(t, s.Do("SET", strconv.Itoa(n), strings.Repeat("x", 10_000), "EX", "1000").Err())
		}
		assert.NotEqual(t, "0", s.Info("evicted_keys"))
		s.must("CONFIG SET maxmemory 100kb")
		assert.Contains(t, s.Do("SET", "k", strings.Repeat("x", 100_000)).Text, "OOM", policy)
		s.must("CONFIG SET maxmemory 2mb")
		assert.Equal(t, []string{payload, payload}, []string{s.must("DUMP d"), s.must("DUMP restored")}, policy)
	}
}
