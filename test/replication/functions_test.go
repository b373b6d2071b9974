package replication

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// load stores a library with one function of the same name, which adds step to a key.
func (s *server) load(name string, step int) {
	s.t.Helper()
	source := fmt.Sprintf("#!lua name=%s\nredis.register_function('%[1]s', function(keys) return redis.call('incrby', keys[1], %d) end)", name, step)
	require.NoError(s.t, s.Do("FUNCTION", "LOAD", "REPLACE", source).Err())
}

func replicateFunctions(t *testing.T, startPrimary, startReplica starter) {
	t.Helper()
	t.Parallel()
	primary, replica := startPrimary(t), startReplica(t)
	replica.load("own", 1)
	replica.load("copied", 1)
	primary.load("copied", 2)
	replica.follow(primary.Addr)
	replica.equals(primary)

	primary.load("streamed", 3)
	payload := primary.must("FUNCTION DUMP")
	primary.must("FCALL streamed 1 n", "FUNCTION DELETE copied")
	replica.equals(primary)
	primary.must("FUNCTION FLUSH")
	replica.equals(primary)
	require.NoError(t, primary.Do("FUNCTION", "RESTORE", payload).Err())
	primary.load("streamed", 10)
	replica.equals(primary)

	assert.Contains(t, replica.say("FCALL copied 1 n"), "READONLY")
	assert.Contains(t, replica.say("FUNCTION FLUSH"), "READONLY")
	assert.Equal(t, "15", replica.must("REPLICAOF NO ONE", "FCALL copied 1 n", "FCALL streamed 1 n"))
	assert.Equal(t, 1, primary.number("sync_full"))
	assert.Positive(t, min(primary.number("total_net_repl_output_bytes"), replica.number("total_net_repl_input_bytes")))
}

func TestFunctionsReachAReplica(t *testing.T) { replicateFunctions(t, bitloom, bitloom) }
