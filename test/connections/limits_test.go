package connections

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// flood asks for more than the sockets' buffers hold, if k is a mebibyte.
var flood = strings.Repeat("GET k;", 24)

func TestMaxClientsRefusesTheNextUntilOneLeaves(t *testing.T) {
	connect := start(t)
	admin := connect()
	admin.awaitInfo("connected_clients", "1")
	admin.expect("CONFIG SET maxclients 2", "OK")
	second, third := connect("PING"), connect()
	third.expect("PING", "-ERR max number of clients reached")
	third.closed()
	assert.Equal(t, "1", admin.info()["rejected_connections"])

	second.expect("QUIT", "OK")
	second.closed()
	connect().expect("PING", "PONG")
}

func TestTimeoutClosesOnlyClientsThatDoNothing(t *testing.T) {
	connect := start(t)
	admin := connect("SET gone v")
	admin.set("k", mebibyte)
	admin.set("long", strings.Repeat(mebibyte, 24))
	idle, deaf, slow := connect("PING"), connect(), connect()
	subscriber, monitor, paused := connect("SUBSCRIBE c"), connect("MONITOR"), connect()
	require.NoError(t, slow.Conn.(*net.TCPConn).SetReadBuffer(256<<10))
	deafID, slowID := deaf.id(), slow.id()
	admin.expect("CLIENT PAUSE 60000 WRITE; CONFIG SET timeout 1", "OK", "OK")
	paused.send("DEL gone")
	deaf.send(flood + "QUIT")
	slow.send("GET long")

	for range 12 { // three seconds in all
		time.Sleep(250 * time.Millisecond)
		_, err := io.CopyN(io.Discard, slow.in, 1<<20)
		require.NoError(t, err)
		require.NotEmpty(t, admin.describe(slowID), "a client that is taking a long reply")
	}
	idle.closed()
	await(t, "a client that has quit and reads nothing to go", func() bool { return len(admin.describe(deafID)) == 0 })
	subscriber.hearsOnly()
	assert.Contains(t, admin.do("CLIENT LIST").Text, "addr="+monitor.LocalAddr().String()+" ")
	admin.expect("CLIENT UNPAUSE", "OK")
	paused.hears("1")
}

func TestASubscriberThatFallsBehindIsClosedAtItsOwnLimit(t *testing.T) {
	connect := start(t, "--client-output-buffer-limit", "pubsub 2mb 0 0")
	reader, speaker := connect("SUBSCRIBE c"), connect()
	connect("SUBSCRIBE c")
	message := mebibyte[:60_000]
	await(t, "the deaf subscriber to go", func() bool {
		receivers := speaker.do("PUBLISH c " + message).Text
		reader.hears("[message c " + message + "]")
		return receivers == "1"
	})
	speaker.awaitInfo("client_output_buffer_limit_disconnections", "1")
}

func TestTheSoftLimitClosesOnlyAClientThatStaysOverIt(t *testing.T) {
	connect := start(t, "--client-output-buffer-limit", "normal 0 1mb 600")
	admin, deaf := connect(), connect()
	admin.set("k", mebibyte)
	id := deaf.id()
	deaf.send(flood)
	await(t, "a second over the limit", func() bool { return number(t, admin.describe(id)["idle"]) > 0 })
	described := admin.describe(id)
	assert.Greater(t, number(t, described["omem"]), 1<<20)
	assert.Equal(t, "rw", described["events"])

	admin.expect("CONFIG SET client-output-buffer-limit 'normal 0 1mb 0'", "OK")
	admin.awaitInfo("client_output_buffer_limit_disconnections", "1")
	await(t, "the client to go", func() bool { return len(admin.describe(id)) == 0 })
}

func TestTheQueryLimitBoundsARequestAndATransaction(t *testing.T) {
	connect := start(t, "--client-query-buffer-limit", "1mb")
	admin, greedy := connect(), connect()
	for _, length := range []int{600 << 10, 900 << 10} {
		connect().set("k", mebibyte[:length])
	}
	_, _ = greedy.Write(harness.AppendCommand(nil, "SET", "large", mebibyte+mebibyte)) // it may be cut off
	admin.awaitInfo("client_query_buffer_limit_disconnections", "1")

	admin.expect("MULTI", "OK")
	await(t, "the queue to fill", func() bool { return admin.do("SET large "+mebibyte[:60_000]).Err() != nil })
	admin.expect("EXEC; EXISTS large", "-EXECABORT…", "0")
}
