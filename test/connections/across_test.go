package connections

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func TestACountAcrossPartsEqualsThatOfTheWhole(t *testing.T) {
	const parts = 13
	for _, clustered := range []string{"no", "yes"} {
		server := harness.Bitloom(t, "--cluster-enabled", clustered)
		server.Connect(t, harness.RESP2).Pipeline(harness.PartedData(seeded.Rand(t), parts)...)
		for _, protocol := range harness.Protocols {
			c := server.Connect(t, protocol)
			for _, line := range harness.CountingCommands {
				replies := c.Pipeline(harness.Whole(line), harness.Across(parts, line), harness.Across(4096, "EXISTS a:{*} b:{*}"))
				require.NoError(t, replies[0].Err())
				assert.Equal(t, replies[0].Raw, replies[1].Raw, line)
				assert.Equal(t, ":24\r\n", replies[2].Raw)
			}
		}
	}
}

func TestACountAcrossPartsFailsRatherThanBeWrong(t *testing.T) {
	c := harness.Bitloom(t, "--rename-command", "bm.frequency", "", "--rename-command", "bitcount", "bits").Connect(t, harness.RESP2)
	c.Pipeline([]string{"SET", "a:{0}", "\xff"}, []string{"SET", "a:{9}", "\x01"}, []string{"HSET", "a:{5}", "f", "v"})
	for _, row := range [][2]string{
		{"0 4 bits a:{*}", "8"},
		{"6 9 bits a:{*} 0 -1", "1"},
		{"2147483647 2147483647 bits a:{*}", "0"},
		{"0 9 bits a:{*}", "WRONGTYPE"},
		{"0 9 BM.COUNT OR a:{*}", "WRONGTYPE"},
		{"0 0 PFCOUNT a:{*}", "WRONGTYPE"},
		{"0 1 bits a:{*} 0", "ERR syntax error"},
		{"0 1 bits a:{0}", "ERR every key needs {*}"},
		{"0 1 BM.SERIES 1 a:{*} FILTER b", "ERR every key needs {*}"},
		{"0 1 BM.SERIES 0 a:{*}", "ERR the command names no key"},
		{"0 1 BM.COUNT a:{*}", "ERR wrong number of arguments for 'bm.count'"},
		{"0 1 DEL a:{*}", "ERR cannot add up 'DEL'"},
		{"0 1 BITCOUNT a:{*}", "ERR cannot add up"},
		{"0 1 BM.FREQUENCY a:{*}", "ERR cannot add up"},
		{"0 1 BM.ACROSS 0 1 bits a:{*}", "ERR cannot add up"},
		{"0 4096 bits a:{*}", "ERR first and last must name from 1 to 4096 parts"},
		{"1 0 bits a:{*}", "ERR first and last"},
		{"-1 0 bits a:{*}", "ERR a part must be"},
		{"0 4095 PFCOUNT" + strings.Repeat(" a:{*}", 5000), "ERR too much work"},
	} {
		got := c.Do(strings.Fields("BM.ACROSS " + row[0])...).Text
		assert.True(t, strings.HasPrefix(got, row[1]), "%.40s: %s", row[0], got)
	}
	count := harness.Across(2, "bits a:{*}")
	assert.Contains(t, c.Do(append([]string{"EVAL", "return redis.call(unpack(ARGV))", "0"}, count...)...).Text, "not allowed from script")
	assert.Contains(t, c.Pipeline([]string{"MULTI"}, count, []string{"DISCARD"})[1].Text, "not allowed inside a transaction")
	assert.Equal(t, "0", c.Pipeline([]string{"SELECT", "1"}, count)[1].Text)

	node := harness.Bitloom(t, "--cluster-enabled", "yes").Connect(t, harness.RESP2)
	assert.Contains(t, node.Do(harness.Across(2, "BM.COUNT OR a:{*} {b}:{*}")...).Text, "CROSSSLOT")
}

func TestACountAcrossPartsNeedsTheRightToEveryKey(t *testing.T) {
	server := harness.Bitloom(t)
	admin, c := server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP3)
	admin.Do("SET", "a:{7}", "\x03")
	admin.Do(strings.Fields("ACL SETUSER ada on nopass +bm.across +bm.series %R~a:{[0-7]} %W~a:{8} ~b:{0}")...)
	require.NoError(t, c.Do("AUTH", "ada", "x").Err())
	assert.Equal(t, "*1\r\n:2\r\n", c.Do(harness.Across(8, "BM.SERIES 1 a:{*}")...).Raw)
	for object, args := range map[string][]string{
		"a:{8}":    harness.Across(9, "BM.SERIES 1 a:{*}"),
		"b:{1}":    harness.Across(8, "BM.SERIES 1 a:{*} FILTER b:{*}"),
		"bitcount": harness.Across(8, "BITCOUNT a:{*}"),
	} {
		require.ErrorContains(t, c.Do(args...).Err(), "NOPERM")
		assert.Contains(t, admin.Do("ACL", "LOG", "1").Elems[0].Texts(), object)
	}
}

func TestLongCountsAcrossPartsLeaveOthersServedAndEndWithTheirClients(t *testing.T) {
	server := harness.Bitloom(t)
	c := server.Connect(t, harness.RESP2)
	for part := range 200 {
		c.Do("SET", fmt.Sprintf("a:{%d}", part), strings.Repeat("abc", 20_000))
	}
	endless := harness.Across(200, "BM.COHORTS 1000"+strings.Repeat(" a:{*}", 1000))
	var waiters []*harness.Client
	for range 3 {
		waiters = append(waiters, server.Connect(t, harness.RESP2))
		require.NoError(t, waiters[len(waiters)-1].Conn.Send([]string{"CLIENT", "ID"}, endless))
	}
	c.AwaitInfo("blocked_clients", "3")
	assert.Equal(t, "OK", c.Do("SET", "a:{0}", "x").Text)

	id, err := waiters[0].Conn.Receive()
	require.NoError(t, err)
	require.Equal(t, "1", c.Do("CLIENT", "UNBLOCK", id.Text).Text)
	reply, err := waiters[0].Conn.Receive()
	require.NoError(t, err)
	require.ErrorContains(t, reply.Err(), "UNBLOCKED")
	for _, waiter := range waiters {
		require.NoError(t, waiter.Conn.Reset())
	}
	c.AwaitInfo("blocked_clients", "0")
}
