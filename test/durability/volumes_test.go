package durability

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestKeptVolumesOpenAsTheyAreAndAgainAfterThat(t *testing.T) {
	t.Parallel()
	for _, path := range glob(t, "testdata/*/expected.txt") {
		for way, without := range ways {
			t.Run(filepath.Base(filepath.Dir(path))+"/"+way, func(t *testing.T) {
				dir := copyOf(t, filepath.Dir(path), without...)
				for range 2 {
					s := start(t, dir)
					for _, e := range harness.LoadTranscript(t, path) {
						assert.Equal(t, e.Replies[harness.RESP2], s.Do(e.Args...).Raw, "%s:%d", path, e.Line)
					}
					s.kill()
				}
			})
		}
	}
}

// No Redis wrote this volume: its records and commands follow the published layouts.
func TestAVolumeWithHashTemplatesAndRoaringBitmapsOpens(t *testing.T) {
	t.Parallel()
	const (
		template = "\xf2\x00\x02\x03age\x04name"
		user     = "\x20\x06user:1\x00\x0242\x03ann"
		// Two bytes, with the bits 1 and 9.
		monday = "\x21\x03mon\x02\x20\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
			"\x3a\x30\x00\x00\x01\x00\x00\x00\x00\x00\x01\x00\x10\x00\x00\x00\x01\x00\x09\x00"
		noChecksum = "\x00\x00\x00\x00\x00\x00\x00\x00"
		snapshot   = "REDIS0017" + template + user + monday + "\xff" + noChecksum
	)
	var log []byte
	for _, args := range []command{
		{"RESTORE", "user:2", "0", "\x1f\x01\x01\x04name\x03bob\x11\x00" + noChecksum, "REPLACE"}, // from HIMPORT SET
		{"MULTI"}, {"BITCONVERT", "tue"}, {"SETBIT", "tue", "9", "1"}, {"EXEC"},
		{"BITCONVERT", "mon"}, {"BITCONVERT", "empty"}, {"BITROAROP", "AND", "both", "mon", "tue"},
	} {
		log = harness.AppendCommand(log, args...)
	}
	for _, way := range []string{"snapshot", "log"} {
		t.Run(way, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, fstest.MapFS{
				"dump.rdb": {Data: []byte(snapshot)},
				"appendonlydir/appendonly.aof.1.base.rdb": {Data: []byte(snapshot)},
				"appendonlydir/appendonly.aof.1.incr.aof": {Data: log},
				"appendonlydir/appendonly.aof.manifest": {Data: []byte(
					"file appendonly.aof.1.base.rdb seq 1 type b\nfile appendonly.aof.1.incr.aof seq 1 type i\n")},
			}))
			dir = copyOf(t, dir, ways[way]...)
			for range 2 {
				s := start(t, dir)
				assert.Equal(t, []string{"42", "ann"}, s.Do("HMGET", "user:1", "age", "name").Texts())
				assert.Equal(t, "\x40\x40", s.must("GET mon"))
				if way == "log" {
					assert.Equal(t, "bob", s.must("HGET user:2 name"))
					assert.Equal(t, "\x00\x40", s.must("GET both"))
					assert.Equal(t, "1", s.must("EXISTS empty"))
				}
				require.ErrorContains(t, s.Do("BITCONVERT", "mon").Err(), "unknown command")
				s.kill()
			}
		})
	}
}

// The transcripts hold every command, with its odd cases and its errors.
func TestWhatAnyTranscriptDoesIsReplayedAndReloaded(t *testing.T) {
	t.Parallel()
	for _, path := range glob(t, "../transcripts/testdata/*/*.txt") {
		if filepath.Base(path) == "configuration.txt" { // it switches persistence itself
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := start(t, t.TempDir())
			for _, e := range harness.LoadTranscript(t, path) {
				s.Do(e.Args...)
			}
			live := s.Connect(t, harness.RESP2)
			require.NoError(t, live.Do("SAVE").Err())
			for _, way := range []string{"log", "snapshot"} {
				loaded := start(t, copyOf(t, s.Dir, ways[way]...), "--save", "")
				before, got, after := live.Contents(), loaded.Contents(), live.Contents()
				if assert.ObjectsAreEqual(before, after) {
					assert.Equal(t, after, got, way)
				} else { // something has just expired
					assert.Equal(t, after, loaded.Contents(), way)
				}
			}
		})
	}
}
