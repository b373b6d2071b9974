package replication

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestWaitCountsOnlyReplicasThatHaveTheWrite(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	assert.Equal(t, "1", primary.must("SET a 1", "WAIT 1 0"))
	assert.Equal(t, "1", replica.must("GET a"))
	assert.Equal(t, "1", primary.must("WAIT 2 20"))
	assert.Equal(t, []string{"0", "0"}, primary.Do("WAITAOF", "0", "1", "20").Texts(), "neither has a log")

	replica.must("CLIENT PAUSE 60000 WRITE")
	assert.Equal(t, "0", primary.must("SET a 2", "WAIT 1 50"))
	primary.must("MULTI", "WAIT 1 0")
	assert.Equal(t, []string{"0"}, primary.Do("EXEC").Texts())
	replica.must("CLIENT UNPAUSE")
	assert.Equal(t, "1", primary.must("WAIT 1 0"))

	assert.Contains(t, replica.say("WAIT 1 0"), "cannot be used with replica")
	assert.Contains(t, primary.say("WAIT 1 -1"), "timeout is negative")
	assert.Contains(t, primary.say("WAITAOF 1 0 0"), "appendonly is disabled")
	logged := bitloom(t, "--appendonly", "yes")
	logged.must("SET a 1")
	assert.Equal(t, []string{"1", "0"}, logged.Do("WAITAOF", "1", "0", "0").Texts())
}

func TestWaitAOFWaitsForALogThatHasNotStartedYet(t *testing.T) {
	t.Parallel()
	s := bitloom(t)
	s.fill("k", 20, 500_000)
	replies := s.Pipeline(command{"CONFIG", "SET", "appendonly", "yes"}, command{"WAITAOF", "1", "0", "0"})
	assert.Equal(t, []string{"1", "0"}, replies[1].Texts())
}

func TestWritesNeedEnoughReplicasInTouch(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t, "--min-replicas-to-write", "1"), bitloom(t)
	assert.Contains(t, primary.say("SET a 1"), "NOREPLICAS")
	replica.follow(primary.Addr)
	primary.AwaitInfo("min_slaves_good_slaves", "1")
	primary.must("SET a 1", "CONFIG SET min-replicas-max-lag 1")

	replica.Signal(syscall.SIGSTOP)
	defer replica.Signal(syscall.SIGCONT)
	primary.AwaitInfo("min_slaves_good_slaves", "0")
	assert.Contains(t, primary.say("SET a 2"), "NOREPLICAS")
	assert.Equal(t, "1", primary.must("GET a"))
}

func TestASlowReplicaIsDroppedAtItsLimitWhileThePrimaryGoesOn(t *testing.T) {
	for name, limit := range map[string]string{"hard": "replica 2mb 0 0", "soft": "replica 0 2mb 0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary, replica := bitloom(t, "--client-output-buffer-limit", limit), bitloom(t)
			replica.follow(primary.Addr)
			primary.must("SET a 1", "WAIT 1 0")
			replica.Signal(syscall.SIGSTOP)
			harness.Await(t, "the replica to be dropped", func() bool {
				primary.fill("k", 1, 500_000)
				return primary.Info("connected_slaves") == "0"
			})
			replica.Signal(syscall.SIGCONT)
			primary.fill("k", 1, 100_000)
			assert.Less(t, primary.number("repl_backlog_histlen"), 3<<20)
			replica.equals(primary)
		})
	}
}

func TestAShutdownWaitsForReplicasToCatchUp(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t, "--shutdown-timeout", "60")
	primary.must("SET a 1", "WAIT 1 0")
	replica.must("CLIENT PAUSE 300 WRITE")
	primary.fill("k", 40, 500_000) // more than the sockets hold
	require.NoError(t, primary.Stop())
	assert.Equal(t, "41", replica.must("DBSIZE"))
}

func TestAReplicaIsNeverAheadOfItsPrimarysLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	primary, replica := mortal(t, dir), bitloom(t)
	replica.follow(primary.Addr)
	go func() { // muted and without a pause, so that the client seldom has the log written
		writes := []byte(stream("CLIENT REPLY OFF") + strings.Repeat(stream("INCR n"), 100_000))
		for err := error(nil); err == nil; {
			_, err = primary.Conn.Write(writes)
		}
	}()
	harness.Await(t, "writes", func() bool { return replica.number("master_repl_offset") > 200_000 })
	primary.kill()
	replica.AwaitInfo("master_link_status", "down")
	logged, _ := strconv.Atoi(mortal(t, dir).must("GET n"))
	replicated, err := strconv.Atoi(replica.must("GET n"))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, logged, replicated)
}
