package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// requirePromptSyncs would run out of time with a replica that syncs only once a second.
func requirePromptSyncs(primary *server, local string) {
	primary.t.Helper()
	primary.must("INCR n", "WAITAOF 0 1 0") // the replica's log has been rewritten
	for range 5 {
		primary.must("INCR n", "WAIT 1 0")
		require.Equal(primary.t, []string{local, "1"}, primary.Do("WAITAOF", local, "1", "700").Texts())
	}
}

func TestAReplicaSyncsAsSoonAsAClientWaitsForItsDisk(t *testing.T) {
	for _, policy := range []string{"everysec", "always", "no"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			flags := []string{"--appendonly", "yes", "--appendfsync", policy}
			primary, replica := pair(t, flags...)
			chained := bitloom(t, flags...)
			chained.follow(replica.Addr)
			requirePromptSyncs(primary, "1")
			chained.equals(primary)

			replica.must("REPLICAOF NO ONE")
			requirePromptSyncs(replica, "1")
		})
	}
}

func TestWaitAOFReachesAReplicaThatArrivesLater(t *testing.T) {
	t.Parallel()
	primary, _ := pair(t)
	primary.must("INCR n")
	waiting := primary.another()
	require.NoError(t, waiting.Conn.Send(command{"WAITAOF", "0", "1", "0"}))
	primary.AwaitInfo("blocked_clients", "1")
	bitloom(t, "--appendonly", "yes", "--appendfsync", "no").follow(primary.Addr)
	assert.Equal(t, []string{"0", "1"}, waiting.receive().Texts())
}

func TestOnlyWaitAOFAsksReplicasToSyncAndOnlyOnceForEachWrite(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	assert.Equal(t,
		stream("SELECT 0", "INCR a", "REPLCONF GETACK *", "REPLCONF GETACK FACK", "INCR b", "REPLCONF GETACK FACK"),
		streamOf(primary, func() {
			primary.AwaitInfo("connected_slaves", "1")
			primary.must("INCR a", "WAIT 1 1", "WAITAOF 0 1 1", "WAITAOF 0 1 1", "INCR b", "WAITAOF 0 1 1", "WAIT 1 1")
		}))
}
