package durability

import (
	"path/filepath"
	"testing"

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
