package durability

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestTheEffectsOfScriptsSurviveAKill(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	const effects = `redis.call('set', 'dice', math.random(1e9), 'ex', 1000) redis.call('sadd', 's', 1, 2, 3, 4) redis.call('spop', 's')
		redis.call('select', 3) redis.call('incr', 'n') error('half way')`
	s.Pipeline(command{"EVAL", effects, "0"}, command{"MULTI"}, command{"EVAL", effects, "0"}, command{"INCR", "n"}, command{"EXEC"})
	want := s.Contents()
	s.kill()
	s = start(t, s.Dir)
	assert.Equal(t, want, s.Contents())
	assert.Equal(t, []string{"1", "2"}, []string{s.must("GET n"), s.must("SELECT 3", "GET n")})
}

func TestShutdownNoSaveEndsAScriptThatHasWrittenAndKeepsNoneOfIt(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), "--busy-reply-threshold", "10")
	s.must("SET k before")
	runner := s.Connect(t, harness.RESP2).Conn
	require.NoError(t, runner.Send(command{"EVAL", "redis.call('set', 'k', 'half') while true do end", "0"}))
	for s.Do("GET", "k").Text == "before" {
		continue
	}
	require.ErrorContains(t, s.Do("SCRIPT", "KILL").Err(), "UNKILLABLE")
	require.NoError(t, s.Conn.Send(command{"SHUTDOWN", "NOSAVE"}))
	_, err := s.Wait()
	require.NoError(t, err)
	_, err = runner.Receive()
	require.Error(t, err, "the script is not answered")
	assert.Equal(t, "before", start(t, s.Dir).must("GET k"))
}

func TestScriptsInTheFilesOfOldVersionsOfRedisAreSkipped(t *testing.T) {
	t.Parallel()
	const snapshot = "REDIS0009\xfa\x03lua\x08return 1\xfe\x00\x00\x01a\x011\xff\x00\x00\x00\x00\x00\x00\x00\x00"
	dir, log := t.TempDir(), []byte(snapshot)
	for _, args := range []command{{"SCRIPT", "LOAD", "return 1"}, {"MULTI"}, {"INCR", "a"}, {"SCRIPT", "FLUSH"}, {"EXEC"}} {
		log = harness.AppendCommand(log, args...)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "appendonly.aof"), log, 0o600))
	assert.Equal(t, "2", start(t, dir).must("GET a"))
}
