package connections

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestTimeoutClosesAnIdleSocket(t *testing.T) {
	connect := start(t)
	subscriber := connect("SUBSCRIBE c")
	connect("CONFIG SET timeout 1").closed()
	subscriber.hearsOnly()
}

func TestASubscriberThatFallsBehindIsClosedAtItsOwnLimit(t *testing.T) {
	connect := start(t, "--client-output-buffer-limit", "pubsub 2mb 0 0")
	reader, speaker := connect("SUBSCRIBE c"), connect()
	connect("SUBSCRIBE c")
	message := mebibyte[:60_000]
	harness.Await(t, "the deaf subscriber to go", func() bool {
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
	harness.Await(t, "a second over the limit", func() bool { return number(t, admin.describe(id)["idle"]) > 0 })
	described := admin.describe(id)
	assert.Greater(t, number(t, described["omem"]), 1<<20)
	assert.Equal(t, "rw", described["events"])

	admin.expect("CONFIG SET client-output-buffer-limit 'normal 0 1mb 0'", "OK")
	admin.awaitInfo("client_output_buffer_limit_disconnections", "1")
	harness.Await(t, "the client to go", func() bool { return len(admin.describe(id)) == 0 })
}

func TestTheQueryLimitBoundsARequestAndATransaction(t *testing.T) {
	connect := start(t, "--client-query-buffer-limit", "1mb")
	admin, greedy := connect(), connect()
	for _, length := range []int{600 << 10, 900 << 10} {
		connect().set("fits", mebibyte[:length])
	}
	_, _ = greedy.Write(harness.AppendCommand(nil, "SET", "large", mebibyte+mebibyte)) // it may be cut off
	admin.awaitInfo("client_query_buffer_limit_disconnections", "1")

	admin.expect("MULTI", "OK")
	harness.Await(t, "the queue to fill", func() bool { return admin.do("SET large "+mebibyte[:60_000]).Err() != nil })
	admin.expect("EXEC; EXISTS large", "-EXECABORT…", "0")
}
