package connections

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestASweepRepliesAlikeInATransactionInAScriptAndOnAReplica(t *testing.T) {
	primary := harness.Bitloom(t)
	host, port, err := net.SplitHostPort(primary.Addr)
	require.NoError(t, err)
	replica := harness.Bitloom(t, "--replicaof", host, port)
	writer := primary.Connect(t, harness.RESP2)
	writer.Do("SET", "a", strings.Repeat("abc", 300_000))
	writer.Do("SET", "b", strings.Repeat("\x01\x00", 300_000))
	require.Equal(t, "1", writer.Do("WAIT", "1", "0").Text)

	days := " 400" + strings.Repeat(" a b none b", 100) + " SPLIT 2 a b "
	for _, line := range []string{"BM.SERIES" + days + "WINDOW 2", "BM.LIFECYCLE" + days, "BM.COHORTS" + days, "BM.FUNNEL 2" + days + "WINDOW 3"} {
		sweep := strings.Fields(line)
		want := writer.Do(sweep...)
		require.Len(t, want.Elems, 2, want.Text)
		for _, c := range []*harness.Client{writer, replica.Connect(t, harness.RESP3)} {
			replies := c.Pipeline(sweep, []string{"MULTI"}, sweep, []string{"PING"}, []string{"EXEC"},
				append([]string{"EVAL_RO", "return redis.call(unpack(ARGV))", "0"}, sweep...))
			assert.Equal(t, want.Raw, replies[0].Raw, sweep[0])
			assert.Equal(t, "*2\r\n"+want.Raw+"+PONG\r\n", replies[4].Raw, "%s in a transaction", sweep[0])
			assert.Equal(t, want.Raw, replies[5].Raw, "%s in a script", sweep[0])
		}
	}
}
