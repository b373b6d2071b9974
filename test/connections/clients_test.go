package connections

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestClientListShowsEachConnectionsStateUntilReset(t *testing.T) {
	connect := start(t)
	admin, c := connect(), connect()
	id := c.id()
	for _, line := range []string{
		"HELLO 3 SETNAME me", "CLIENT SETINFO lib-name lib", "CLIENT SETINFO LIB-VER 1.2", "SELECT 5", "CLIENT NO-TOUCH ON",
		"CLIENT NO-EVICT ON", "CLIENT TRACKING ON BCAST", "SUBSCRIBE a", "PSUBSCRIBE b", "SSUBSCRIBE c", "WATCH x y", "MULTI", "GET k",
	} {
		c.do(line)
	}
	assert.Subset(t, admin.describe(id), fields("name=me lib-name=lib lib-ver=1.2 db=5 flags=PxtBeT sub=1 psub=1 ssub=1 "+
		"watch=2 multi=1 redir=0 resp=3 events=r addr="+c.LocalAddr().String()+" laddr="+c.RemoteAddr().String(), "="))
	admin.expect("CLIENT LIST TYPE pubsub; CLIENT LIST TYPE replica; CLIENT LIST TYPE x", "id="+id+" …", "", "-ERR Unknown client type 'x'")

	c.expect("RESET", "RESET")
	assert.Subset(t, fields(c.do("CLIENT INFO").Text, "="),
		fields("id="+id+" name= db=0 flags=N sub=0 psub=0 ssub=0 watch=0 multi=-1 redir=-1 resp=2 cmd=client|info", "="))
	c.expect("CLIENT SETNAME 'a b'; CLIENT SETINFO lib-name 'a b'; CLIENT GETNAME", "-ERR Client names…", "-ERR lib-name cannot…", "nil")
}

func TestClientKillClosesThoseThatMeetEveryFilter(t *testing.T) {
	connect := start(t)
	admin := connect()
	admin.awaitInfo("connected_clients", "1")
	for _, filter := range []string{"ID $id", "ADDR $addr", "TYPE pubsub", "LADDR " + admin.RemoteAddr().String(), "USER default"} {
		victim := connect()
		filter = strings.NewReplacer("$id", victim.id(), "$addr", victim.LocalAddr().String()).Replace(filter)
		victim.do("SUBSCRIBE c")
		admin.expect("CLIENT KILL "+filter+" MAXAGE 1000; CLIENT KILL "+filter, "0", "1")
		victim.closed()
	}
	own := admin.LocalAddr().String()
	admin.expect("CLIENT KILL 127.0.0.1:1; CLIENT KILL ID 0; CLIENT KILL USER x; CLIENT KILL ADDR "+own,
		"-ERR No such client", "-ERR client-id should be greater than 0", "-ERR No such user 'x'", "0")
	admin.expect("CLIENT KILL ADDR "+own+" SKIPME no; PING", "1")
	admin.closed()
}

func TestClientReplyMutesAndSkips(t *testing.T) {
	c := start(t)()
	c.expect("CLIENT REPLY SKIP; INCR n; INCR n", "2")
	c.expect("CLIENT REPLY SKIP; NOSUCH; CLIENT REPLY SKIP; CLIENT REPLY SKIP; INCR n; INCR n", "4")
	c.expect("CLIENT REPLY OFF; INCR n; CLIENT REPLY SKIP; INCR n; INCR n; CLIENT REPLY ON; GET n", "OK", "7")
	c.expect("CLIENT REPLY OFF; RESET; CLIENT REPLY maybe", "RESET", "-ERR syntax error")
}

func TestAWritePauseHoldsWritesAndExpiryButNotReads(t *testing.T) {
	connect := start(t)
	admin, writer, transaction, speaker, killed := connect(), connect(), connect(), connect(), connect()
	id := killed.id()
	admin.expect("MULTI; SET brief v PX 1; CLIENT PAUSE 60000 WRITE; EXEC; CLIENT PAUSE 0 WRITE", "OK", "QUEUED", "QUEUED", "[OK OK]", "OK")
	writer.expect("GET a; SET a 1; GET a", "nil")
	transaction.expect("MULTI; SET b 1; EXEC", "OK", "QUEUED")
	speaker.send("PUBLISH c m")
	killed.send("SET c 1")
	admin.awaitInfo("blocked_clients", "4")
	assert.Equal(t, "b", admin.describe(id)["flags"])
	admin.expect("CLIENT UNBLOCK "+id+"; CLIENT UNBLOCK "+id+" error", "0", "0")
	for request, reason := range map[string]string{"x": "not an integer", "x soon": "TIMEOUT or ERROR", "1 ERROR 2": "wrong number"} {
		assert.Contains(t, admin.do("CLIENT UNBLOCK "+request).Text, reason)
	}
	writer.send("ECHO later")
	harness.Await(t, "the key to look expired", func() bool { return admin.do("GET brief").IsNull() })
	admin.expect("DBSIZE; CLIENT KILL ID "+id, "1", "1")
	admin.awaitInfo("blocked_clients", "3")

	admin.expect("CLIENT UNPAUSE", "OK")
	writer.hearsOnly("OK", "1", "later")
	transaction.hears("[OK]")
	speaker.hears("0")
	admin.expect("EXISTS c", "0")
	admin.awaitInfo("expired_keys", "1")
}

func TestAPausedCommandGoesWithItsClient(t *testing.T) {
	s := startSecure(t)
	connect := connector(t, s.admin.RemoteAddr().String())
	s.admin.expect("CLIENT PAUSE 600000 WRITE", "OK")
	leaving, staying := []*client{connect(), s.connect(s.trusted)}, []*client{connect(), s.connect(s.trusted)}
	for _, c := range slices.Concat(leaving, staying) {
		c.expect("PING; INCR n", "PONG")
		c.send(strings.Repeat("ECHO "+mebibyte[:1000]+";", 100))
	}
	for _, c := range leaving {
		c.Close()
	}
	s.admin.awaitInfo("connected_clients", "3")
	s.admin.expect("CLIENT UNPAUSE", "OK")
	for _, c := range staying {
		c.receive()
		c.hearsOnly(slices.Repeat([]string{mebibyte[:1000]}, 100)...)
	}
	s.admin.expect("GET n", "2")
}

func TestAFullPauseHoldsEverythingUntilItsEnd(t *testing.T) {
	c := start(t)()
	micros := func() int {
		clock := c.do("TIME").Texts()
		return number(t, clock[0])*1e6 + number(t, clock[1])
	}
	before := micros()
	c.expect("CLIENT PAUSE 100", "OK")
	assert.GreaterOrEqual(t, micros()-before, 100_000)
	c.expect("CLIENT PAUSE -1; CLIENT PAUSE 1 READ; CLIENT PAUSE "+strconv.Itoa(1<<63-1),
		"-ERR timeout is negative", "-ERR CLIENT PAUSE mode must be WRITE or ALL", "-ERR timeout is out of range")
}

func TestShutdownAnswersWhatCameBeforeItAndClosesEveryone(t *testing.T) {
	server := harness.Bitloom(t)
	connect := connector(t, server.Addr)
	admin, subscriber, paused := connect("CLIENT PAUSE 600000 WRITE"), connect("SUBSCRIBE c"), connect()
	paused.send("SET k v")
	admin.awaitInfo("blocked_clients", "1")
	admin.expect("SHUTDOWN ABORT; SHUTDOWN SAVE NOSAVE; MULTI; SHUTDOWN; DISCARD",
		"-ERR No shutdown in progress.", "-ERR syntax error", "OK", "-ERR Command not allowed inside a transaction", "OK")
	admin.expect("PING; SHUTDOWN NOSAVE; PING", "PONG")
	for _, c := range []*client{admin, subscriber, paused} {
		c.closed()
	}
	assert.NoError(t, server.Stop())
}
