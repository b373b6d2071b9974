package replication

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// cutAndMend cuts the stream at every so many bytes of a transaction and its neighbours.
func cutAndMend(t *testing.T, startPrimary, startReplica starter, stride int) {
	t.Helper()
	t.Parallel()
	primary, replica := startPrimary(t), startReplica(t)
	wire := newProxy(t, primary.Addr)
	replica.follow(wire.addr)
	primary.must("SELECT 2", "INCR count", "WAIT 1 0")
	cuts := 0
	for at := 1; at < 150; at += stride {
		wire.cutAfter(at)
		primary.must("INCR count", "MULTI", "INCR a", "SELECT 3", "INCR b", "SELECT 2", "INCR c", "EXEC", "INCR count")
		replica.AwaitInfo("master_link_status", "down")
		wire.mend()
		replica.catchUp(primary)
		cuts++
	}
	replica.equals(primary)
	assert.Equal(t, "1", primary.Info("sync_full"))
	assert.GreaterOrEqual(t, primary.number("sync_partial_ok"), cuts)
}

func TestALinkCutAnywhereResumesWithoutAFullCopy(t *testing.T) { cutAndMend(t, bitloom, bitloom, 13) }

func TestAReplicaThatTheBacklogHasPassedTakesAFullCopy(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t, "--repl-backlog-size", "16kb"), bitloom(t)
	wire := followThenCut(t, primary, replica)
	primary.fill("k", 30, 10_000)
	wire.mend()
	replica.equals(primary)
	assert.Positive(t, primary.number("sync_partial_err"))
}

// failOver promotes a replica. The old primary, the other replica and its own all resume.
func failOver(t *testing.T, startOld, startNew starter) {
	t.Helper()
	t.Parallel()
	old, promoted, other, last := startOld(t, "--repl-ping-replica-period", "3600"), startNew(t), bitloom(t), bitloom(t)
	promoted.follow(old.Addr)
	other.follow(old.Addr)
	old.must("SELECT 5", "INCR a", "WAIT 2 0")
	last.follow(other.Addr) // its copy must say that database 5 is selected
	old.must("INCR a")
	for _, s := range []*server{promoted, other, last} {
		s.catchUp(old)
	}
	promoted.must("REPLICAOF NO ONE", "INCR b")
	assert.Equal(t, old.Info("master_replid"), promoted.Info("master_replid2"))
	old.follow(promoted.Addr)
	other.follow(promoted.Addr)
	promoted.must("SELECT 5")
	assert.Equal(t, "3", promoted.must("INCR a"))
	for _, s := range []*server{old, other, last} {
		s.equals(promoted)
	}
	assert.Equal(t, []int{0, 2, 1}, []int{promoted.number("sync_full"), promoted.number("sync_partial_ok"), other.number("sync_full")})
}

func TestEveryoneResumesAfterAFailover(t *testing.T) { failOver(t, bitloom, bitloom) }

func TestAnOldPrimaryThatWentOnWritingTakesAFullCopy(t *testing.T) {
	t.Parallel()
	old, promoted := pair(t)
	promoted.must("REPLICAOF NO ONE")
	old.must("SET lost 1")
	for i := range 10 { // so that the old primary's offset is one that the new has too
		promoted.must("SET kept " + strconv.Itoa(i))
	}
	old.follow(promoted.Addr)
	old.equals(promoted)
	assert.Equal(t, "1", promoted.Info("sync_full"))
}

func TestAPrimaryForgetsABacklogThatNobodyUses(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t, "--repl-backlog-ttl", "1")
	replica.point(listen(t, nothing))
	primary.AwaitInfo("repl_backlog_active", "0")
	primary.must("SET unseen 1")
	replica.follow(primary.Addr)
	replica.equals(primary)
}

func TestAPromotionDropsAHalfReceivedTransactionAlsoDownAChain(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("SELECT 2", "SET a 1", "MULTI", "SELECT 3", "SET half 1"))
	promoted, last := bitloom(t), bitloom(t)
	promoted.follow(addr)
	last.follow(promoted.Addr)
	promoted.must("SELECT 2")
	harness.Await(t, "the stream", func() bool { return promoted.number("master_repl_offset") > 100 })
	assert.Equal(t, "1", promoted.must("EXISTS a"))
	assert.Equal(t, 100+len(stream("SELECT 2", "SET a 1")), promoted.number("master_repl_offset"))
	assert.Equal(t, "1", promoted.must("REPLICAOF NO ONE", "SET b 1", "WAIT 1 0"))
	last.equals(promoted)
	assert.Len(t, last.Contents(), 2)
	assert.Equal(t, "1", promoted.Info("sync_full"))
}

func TestAPopThatASwapOfDatabasesServesReachesTheReplica(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	blocked := primary.another()
	primary.must("SET gone 1", "FLUSHALL", "SELECT 1", "RPUSH from a b")
	require.NoError(t, blocked.Conn.Send(command{"BLMOVE", "from", "to", "LEFT", "LEFT", "0"}))
	primary.AwaitInfo("blocked_clients", "1")
	primary.must("SWAPDB 0 1")
	assert.Equal(t, "a", blocked.receive().Text)
	replica.equals(primary)
	assert.Equal(t, []string{"a"}, replica.Do("LRANGE", "to", "0", "-1").Texts())
}
