package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAReadWaitsOnAReplicaForItsPrimarysEntry(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	reader := replica.another()
	require.NoError(t, reader.Conn.Send(command{"XREAD", "BLOCK", "0", "STREAMS", "s", "$"}))
	replica.AwaitInfo("blocked_clients", "1")
	id := primary.must("XADD s * a b")
	assert.Contains(t, reader.receive().Raw, id)
}

func TestStreamWritesReachAnOldReplicaAsTheirEffectsOrAreRefused(t *testing.T) {
	t.Parallel()
	primary := bitloom(t, "--stream-node-max-entries", "2")
	primary.must("XADD s 1 a b", "XADD s 2 a b", "XADD s 3 a b", "XGROUP CREATE s g 0")
	assert.Equal(t,
		stream("SELECT 0", "XADD s MINID 3-0 4-0 a b", "MULTI", "XGROUP CREATECONSUMER s g ann", "XGROUP SETID s g 4-0 ENTRIESREAD 4", "EXEC",
			"MULTI", "XCLAIM s g ann 0 3-0 4-0 TIME 5 RETRYCOUNT 2 FORCE JUSTID", "EXEC"),
		streamOf(primary, func() {
			primary.must("XADD s KEEPREF MAXLEN ~ 1 4-* a b", "XREADGROUP GROUP g ann NOACK STREAMS s >", "XCLAIM s g ann 0 3 4 TIME 5 FORCE")
			for _, newer := range []string{"XNACK s g FAIL IDS 1 3", "XDELEX s IDS 1 3", "XACKDEL s g IDS 1 3", "XCFGSET s IDMP-MAXSIZE 5",
				"XIDMPRECORD s p i 3", "XADD s NOMKSTREAM MAXLEN = 9 IDMP p i * a b", "XTRIM s MINID ~ 9 LIMIT 5 ACKED"} {
				assert.Contains(t, primary.say(newer), "replicas-have-new-streams", newer)
			}
		}))
}

// A Redis primary sends XADD with its IDMP option, with the ID if it added the entry and * if it did not.
func TestThePrimaryDecidesWhatIsADuplicate(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("XADD s IDMP p i 99999999999999-0 a b", "XADD s IDMP p i 99999999999999-1 a b",
		"XADD s IDMP p forgotten * a b", "SET the end"))
	replica := bitloom(t)
	replica.follow(addr)
	harness.Await(t, "the last write", func() bool { return replica.say("GET the") == "end" })
	assert.Equal(t, "2", replica.say("XLEN s"))
}

func TestAStreamsCountersStopAtTheirLimitSoThatItsReadsReplay(t *testing.T) {
	t.Parallel()
	primary, replica := pair(t)
	primary.must("XADD s 1 a b", "XSETID s 1 ENTRIESADDED 9223372036854775807", "XGROUP CREATE s g $ ENTRIESREAD 9223372036854775807",
		"XADD s 2 a b", "XREADGROUP GROUP g ann STREAMS s >", "SET the end")
	harness.Await(t, "the last write", func() bool { return replica.say("GET the") == "end" })
	assert.Contains(t, replica.Do("XINFO", "GROUPS", "s").Raw, "entries-read\r\n:9223372036854775807\r\n")
}
