package durability

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *server) loadLibrary(t *testing.T, name string) {
	t.Helper()
	source := "#!lua name=" + name + "\nredis.register_function('" + name + "', function(keys) return redis.call('incr', keys[1]) end)"
	require.NoError(t, s.Do("FUNCTION", "LOAD", source).Err())
}

func TestLibrariesSurviveInTheLogAndInASnapshot(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	s.loadLibrary(t, "rewritten")
	s.loadLibrary(t, "deleted")
	s.must("BGREWRITEAOF")
	s.AwaitInfo("aof_rewrite_in_progress", "0")
	s.loadLibrary(t, "logged")
	payload := s.must("FUNCTION DUMP")
	require.NoError(t, s.Do("FUNCTION", "RESTORE", payload, "FLUSH").Err())
	s.must("FCALL deleted 1 n", "FUNCTION DELETE deleted")
	want := s.Contents()
	require.Len(t, want, 3)
	s.kill()

	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents())
	s.must("SAVE")
	s.kill()
	require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, "appendonlydir")))
	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents())
	assert.Equal(t, "3", s.must("FCALL logged 1 n", "FCALL rewritten 1 n"))
}
