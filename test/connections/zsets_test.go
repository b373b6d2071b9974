package connections

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestClientsThatWaitForASortedSetAreServedInTurn(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t)
	writer, first, second := server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP3)
	require.NoError(t, first.Conn.Send([]string{"BZPOPMAX", "other", "jobs", "0"}))
	writer.AwaitInfo("blocked_clients", "1")
	require.NoError(t, second.Conn.Send([]string{"BZMPOP", "0", "1", "jobs", "MIN", "COUNT", "5"}))
	writer.AwaitInfo("blocked_clients", "2")

	replies := writer.Pipeline([]string{"RPUSH", "jobs", "x"}, []string{"ZADD", "new", "1.5", "a", "2", "b"},
		[]string{"ZUNIONSTORE", "jobs", "1", "new"}, []string{"EXISTS", "jobs"})
	assert.Equal(t, "0", replies[3].Text)
	for client, want := range map[*harness.Client]string{
		first:  "*3\r\n$4\r\njobs\r\n$1\r\nb\r\n$1\r\n2\r\n",
		second: "*2\r\n$4\r\njobs\r\n*1\r\n*2\r\n$1\r\na\r\n,1.5\r\n",
	} {
		reply, err := client.Conn.Receive()
		require.NoError(t, err)
		assert.Equal(t, want, reply.Raw)
	}
}
