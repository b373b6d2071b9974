package replication

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *server) asTarget() string { return "TO 127.0.0.1 " + portOf(s.Addr) }

// freeze stops the process until the result is called.
func (s *server) freeze() (thaw func()) {
	s.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(s.Pid(), &status, syscall.WUNTRACED, nil)
	require.NoError(s.t, err)
	thaw = func() { s.Signal(syscall.SIGCONT) }
	s.t.Cleanup(thaw)
	return thaw
}

// handOver runs FAILOVER while a client counts, and loses none of the counts that were acknowledged.
func handOver(t *testing.T, startOld, startNew starter) {
	t.Helper()
	t.Parallel()
	old, promoted := startOld(t), startNew(t)
	promoted.follow(old.Addr)
	old.must("INCR n", "WAIT 1 0")
	writer, counted := old.another(), make(chan int)
	go func() {
		for n := 1; ; n++ {
			if reply, err := writer.Conn.Do("INCR", "n"); err != nil || reply.Err() != nil {
				counted <- n
				return
			}
		}
	}()
	old.must("FAILOVER")
	count := <-counted
	assert.Contains(t, writer.say("INCR n"), "READONLY")
	old.AwaitInfo("master_failover_state", "no-failover")
	assert.Equal(t, strconv.Itoa(count+1), promoted.must("INCR n"))
	old.equals(promoted)
	assert.Equal(t, []int{0, 1}, []int{promoted.number("sync_full"), promoted.number("sync_partial_ok")})
}

func TestFailoverChangesPlacesAndLosesNoWrite(t *testing.T) { handOver(t, bitloom, bitloom) }

func TestFailoverRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	for line, want := range map[string]string{
		"FAILOVER ABORT":                                   "No failover",
		"FAILOVER ABORT FORCE":                             "syntax",
		"FAILOVER TIMEOUT 0":                               "greater than 0",
		"FAILOVER TIMEOUT x":                               "not an integer",
		"FAILOVER TO 127.0.0.1":                            "syntax",
		"FAILOVER " + primary.asTarget():                   "is not a replica",
		"FAILOVER FORCE TIMEOUT 1":                         "requires both",
		"FAILOVER " + replica.asTarget() + " FORCE":        "requires both",
		"PSYNC " + strings.Repeat("0", 40) + " 1 FAILOVER": "can't be sent to a master",
	} {
		assert.Contains(t, primary.say(line), want, line)
	}
	assert.Contains(t, replica.say("FAILOVER"), "when server is a replica")
	assert.Contains(t, replica.say("PSYNC other 1 FAILOVER"), "must match")
	replica.must("REPLICAOF NO ONE")
	assert.Contains(t, replica.say("FAILOVER"), "requires connected replicas")
}

func TestAFailoverThatIsGivenUpLetsTheWaitingWritesRun(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	thaw, writer := replica.freeze(), primary.another()
	primary.must("INCR n", "FAILOVER TIMEOUT 20")
	assert.Equal(t, "2", writer.must("INCR n"))

	for options, state := range map[string]string{"": "waiting-for-sync", replica.asTarget() + " TIMEOUT 1 FORCE": "failover-in-progress"} {
		primary.must("SET n 0", "FAILOVER "+options)
		require.NoError(t, writer.Conn.Send(command{"INCR", "n"}))
		primary.AwaitInfo("blocked_clients", "1")
		primary.AwaitInfo("master_failover_state", state)
		assert.Contains(t, primary.say("FAILOVER"), "already in progress")
		assert.Contains(t, primary.say("REPLICAOF NO ONE"), "while failing over")
		assert.Equal(t, "0", primary.must("GET n"))
		primary.must("FAILOVER ABORT")
		assert.Equal(t, []string{"master", "no-failover", "1"}, []string{primary.Info("role"), primary.Info("master_failover_state"), writer.receive().Text})
		thaw()
		replica.equals(primary)
		primary.must("INCR n", "WAIT 1 0")
		replica.freeze()
	}
}

func TestFailoverTakesTheReplicaThatHasCaughtUpOrTheOneThatIsForced(t *testing.T) {
	t.Parallel()
	first, second := pair(t)
	lagging := bitloom(t)
	lagging.follow(first.Addr)
	thaw := lagging.freeze()
	first.must("INCR n", "FAILOVER")
	second.AwaitInfo("role", "master")
	thaw()
	lagging.follow(second.Addr)
	second.must("INCR n", "WAIT 2 0")

	lagging.freeze()
	second.must("INCR n", "FAILOVER TIMEOUT 1 FORCE "+lagging.asTarget())
	second.AwaitInfo("role", "slave")
	thaw()
	second.AwaitInfo("master_failover_state", "no-failover")
	lagging.must("INCR n")
	second.equals(lagging)
}

func TestAPrimaryLeadsOnIfItsTargetRefuses(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	primary.must("INCR n", "WAIT 1 0")
	replica.must("ACL SETUSER default -psync")
	assert.Equal(t, "2", primary.must("FAILOVER "+replica.asTarget(), "INCR n"))
	replica.equals(primary)
	assert.Equal(t, 1, primary.number("sync_full"))
}

func TestAReplicaRedirectsTheClientsThatAskForIt(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	moved := "REDIRECT " + primary.Addr
	assert.Equal(t, "1", primary.must("CLIENT CAPA redirect", "INCR n", "WAIT 1 0", "GET n"))
	replica.must("CLIENT CAPA unknown", "GET n", "CLIENT CAPA other REDIRECT", "PING")
	assert.Equal(t, []string{moved, moved}, []string{replica.say("GET n"), replica.say("INCR n")})
	assert.Equal(t, []string{"1", moved}, []string{replica.must("READONLY", "GET n"), replica.say("INCR n")})
	replica.must("READWRITE")
	assert.Equal(t, moved, replica.say("GET n"))

	primary.must("FAILOVER")
	assert.Equal(t, "REDIRECT "+replica.Addr, primary.say("INCR n"))
	assert.Equal(t, "2", replica.must("INCR n"))
}
