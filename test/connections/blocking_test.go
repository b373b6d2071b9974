package connections

import (
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// A waitingRoom is a server with one client that never blocks.
type waitingRoom struct {
	*client
	connect func(first ...string) *client
}

func newWaitingRoom(t *testing.T, args ...string) waitingRoom {
	t.Helper()
	t.Parallel()
	connect := start(t, args...)
	return waitingRoom{connect(), connect}
}

// block returns once c has sent the commands and is blocked.
func (r waitingRoom) block(c *client, lines string) *client {
	r.t.Helper()
	before := r.blocked()
	c.send(lines)
	harness.Await(r.t, lines+" to block", func() bool { return r.blocked() == before+1 })
	return c
}

func (r waitingRoom) blocked() int {
	return number(r.t, fields(r.do("INFO CLIENTS").Text, ":")["blocked_clients"])
}

func (r waitingRoom) waiter(lines string) *client { return r.block(r.connect(), lines) }

// leave is a Close that takes effect at once, even while a process that another test is
// starting has a copy of the descriptor.
func (c *client) leave() {
	c.t.Helper()
	conn := c.Conn
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	require.NoError(c.t, conn.(*net.TCPConn).CloseWrite())
	require.NoError(c.t, conn.Close())
}

func TestWaitersAreServedInOrderBeforeThePushersNextCommand(t *testing.T) {
	r := newWaitingRoom(t)
	first, second, third := r.waiter("BLPOP other q 0"), r.waiter("BRPOP q q 0"), r.waiter("BLMPOP 0 1 q LEFT COUNT 2")
	r.expect("LPUSH q a; LPUSH q b c; LPOP q", "1", "2", "nil")
	first.hears("[q a]")
	second.hears("[q b]")
	third.hears("[q [c]]")
	assert.Equal(t, "0", r.info()["blocked_clients"])
	assert.Contains(t, r.info()["cmdstat_blpop"], "calls=1,")
}

func TestABlockedCommandHoldsBackOnlyWhatFollowsIt(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("PING; BLPOP q 0; LLEN q; BLPOP none 0.001; PING")
	waiter.hears("PONG")
	r.expect("RPUSH q a b", "2")
	waiter.hears("[q a]", "1", "nil", "PONG")
}

func TestWhatArrivesDuringAWaitRunsAfterIt(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.connect()
	id := waiter.id()
	r.block(waiter, "BLPOP q 0; BLPOP other 0")
	waiter.send(strings.Repeat("INCR n;", 5000) + "GET n")
	harness.Await(t, "the input to be read", func() bool { return number(t, r.describe(id)["qbuf"]) >= 5000*len("INCR n\r\n") })
	r.expect("RPUSH q a; GET n; RPUSH other b", "1", "nil", "1")
	waiter.hears("[q a]", "[other b]")
	for n := range 5000 {
		waiter.hears(strconv.Itoa(n + 1))
	}
	waiter.hearsOnly("5000")
}

func TestAProtocolErrorWaitsForTheBlockedCommandBeforeIt(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter(`BLPOP q 0; PING; ECHO "open`)
	r.expect("RPUSH q x", "1")
	waiter.hears("[q x]", "PONG", "-ERR Protocol error…")
	waiter.closed()
}

func TestASkippedReplyMayBeThatOfABlockedCommand(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("CLIENT REPLY SKIP; BLPOP q 0; LLEN q")
	r.expect("RPUSH q a b", "2")
	waiter.hearsOnly("1")
}

func TestATimeoutEndsOnlyItsOwnWait(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.connect()
	r.block(waiter, "BLPOP q 0.2; BLPOP q 0")
	r.expect("RPUSH q a", "1")
	if waiter.receive().IsNull() { // the machine was slow
		waiter.hears("[q a]")
		waiter.send("BLPOP q 0")
	}
	r.expect("BLPOP none 0.3; RPUSH q b", "nil", "1")
	waiter.hearsOnly("[q b]")
}

func TestAWaiterUnderTLSIsServedTimedOutAndMissed(t *testing.T) {
	t.Parallel()
	s := startSecure(t)
	r, waiter := waitingRoom{client: s.admin}, s.connect(s.trusted)
	r.block(waiter, "PING; BLPOP q 0; BLPOP none 0.001").hears("PONG")
	waiter.send("LLEN q")
	r.expect("RPUSH q a b", "2")
	waiter.hears("[q a]", "nil", "1")
	r.block(waiter, "BLPOP other 0").Close()
	r.awaitInfo("blocked_clients", "0")
	r.expect("RPUSH other x; LPOP other", "1", "x")
}

func TestAWaiterThatHasLeftTakesNothingWhicheverSideUsesTLS(t *testing.T) {
	t.Parallel()
	s := startSecure(t)
	secure := func(...string) *client { return s.connect(s.trusted) }
	for _, r := range []waitingRoom{{s.admin, secure}, {secure(), connector(t, s.admin.RemoteAddr().String())}} {
		for range 30 {
			r.waiter("BLPOP q 0").leave()
			r.expect("RPUSH q x; LPOP q", "1", "x")
			r.awaitInfo("blocked_clients", "0")
		}
	}
}

func TestAWaiterSeesOnlyTheEndOfATransaction(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("BLPOP q 0")
	r.expect("MULTI; RPUSH q a; DEL q; SET q v; EXEC", "OK", "QUEUED", "QUEUED", "QUEUED", "[1 1 OK]")
	r.expect("DEL q; MULTI; LPUSH q b; LPUSH q c; EXEC", "1", "OK", "QUEUED", "QUEUED", "[1 2]")
	waiter.hears("[q c]")
}

func TestAMovedElementTravelsAlongAChainOfWaiters(t *testing.T) {
	r := newWaitingRoom(t)
	r.expect("SET text v", "OK")
	misdirected := r.waiter("BLMOVE a text LEFT LEFT 0")
	movers := []*client{r.waiter("BRPOPLPUSH c a 0"), r.waiter("BLMOVE b c LEFT LEFT 0"), r.waiter("BRPOPLPUSH a b 0")}
	r.expect("RPUSH a x; LRANGE a 0 -1; EXISTS b c", "1", "[x]", "0")
	misdirected.hears("-WRONGTYPE…")
	for _, mover := range movers {
		mover.hears("x")
	}
}

func TestEveryWayOfMakingAListWakesItsWaiter(t *testing.T) {
	r := newWaitingRoom(t)
	for _, commands := range [][]string{
		{"RPUSH from x", "RENAME from q"},
		{"RPUSH from x", "COPY from q"},
		{"SADD from x", "SORT from ALPHA STORE q"},
		{"SELECT 1", "RPUSH q x", "MOVE q 0"},
		{"SELECT 1", "RPUSH q x", "SWAPDB 0 1"},
		{`RESTORE q 0 "\x01\x01\x01x\x09\x00\x00\x00\x00\x00\x00\x00\x00\x00"`},
	} {
		waiter := r.waiter("BLPOP q 0")
		r.expect("FLUSHALL", "OK")
		r.connect(commands...)
		waiter.hears("[q x]")
	}
}

func TestAWaiterThatHasLeftTakesNothing(t *testing.T) {
	r := newWaitingRoom(t)
	for range 20 {
		r.waiter("BLPOP q 0").leave()
		r.expect("RPUSH q x; LPOP q", "1", "x")
		r.awaitInfo("blocked_clients", "0")
	}
	victim := r.connect()
	id := victim.id()
	r.block(victim, "BLPOP q 0")
	r.expect("CLIENT KILL ID "+id+"; RPUSH q x; LPOP q", "1", "1", "x")
	victim.closed()
}

func TestClientUnblockEndsAWait(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.connect()
	id := waiter.id()
	for reason, want := range map[string]string{"": "nil", "TIMEOUT": "nil", "ERROR": "-UNBLOCKED…"} {
		r.block(waiter, "BLPOP q 0")
		assert.Subset(t, r.describe(id), map[string]string{"flags": "b", "cmd": "blpop"})
		r.expect("CLIENT UNBLOCK "+id+" "+reason+"; RPUSH q x; LPOP q; CLIENT UNBLOCK "+id, "1", "1", "x", "0")
		waiter.hears(want)
	}
}

func TestAWaiterStopsLookingBlockedWithTheCommandThatEndsItsWait(t *testing.T) {
	r := newWaitingRoom(t)
	for _, ending := range []string{"RPUSH q #", "CLIENT UNBLOCK #", "CLIENT KILL ID #"} {
		waiter := r.connect()
		id := waiter.id()
		waiter.expect("PING; BLPOP q 0", "PONG")
		r.expect(strings.ReplaceAll(ending, "#", id)+"; INFO clients; CLIENT LIST", "1")
		assert.Contains(t, r.receive().Text, "blocked_clients:0", ending)
		assert.NotContains(t, r.receive().Text, "flags=b", ending)
	}
}

func TestADemotionSendsWaitersAway(t *testing.T) {
	r := newWaitingRoom(t)
	waiters := []*client{r.waiter("BLPOP q 0; PING"), r.waiter("WAIT 1 0; PING")}
	primary := listen(t)
	defer primary.Close()
	r.expect("REPLICAOF "+strings.Replace(primary.Addr().String(), ":", " ", 1), "OK")
	for _, waiter := range waiters {
		waiter.hears("-UNBLOCKED…")
		waiter.closed()
	}
}

func TestAPauseHoldsAWaiterButNotItsPusher(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("BLPOP q 0")
	r.expect("MULTI; RPUSH q x; CLIENT PAUSE 100000 WRITE; EXEC; LLEN q", "OK", "QUEUED", "QUEUED", "[1 OK]", "1")
	r.expect("CLIENT UNPAUSE", "OK")
	waiter.hears("[q x]")
}

func TestEventsComeInTheOrderOfServing(t *testing.T) {
	r := newWaitingRoom(t, "--notify-keyspace-events", "Klg")
	listener := r.connect("SUBSCRIBE __keyspace@0__:q")
	r.waiter("BRPOP q 0")
	r.expect("RPUSH q a b; LSET q 0 c; LPOP q", "2", "OK", "c")
	for _, event := range []string{"rpush", "rpop", "lset", "lpop", "del"} {
		listener.hears("[message __keyspace@0__:q " + event + "]")
	}
}

func TestAWaiterStillGetsMessages(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.block(r.connect("HELLO 3", "SUBSCRIBE news"), "BLPOP q 0")
	r.expect("PUBLISH news hello", "1")
	waiter.hears(">[message news hello]")
}

func TestContendingConsumersGetEachElementOnce(t *testing.T) {
	t.Parallel()
	const pairs, each = 4, 300
	server := harness.Bitloom(t)
	var running sync.WaitGroup
	want, got := make([][]string, pairs), make([][]string, pairs)
	for i := range pairs {
		producer, mover, consumer := server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP2)
		running.Go(func() {
			for n := range each {
				want[i] = append(want[i], strconv.Itoa(i*each+n))
				producer.Do("LPUSH", "in", want[i][n])
			}
		})
		running.Go(func() {
			for range each {
				mover.Do("BRPOPLPUSH", "in", "out"+strconv.Itoa(i%2), "0")
			}
		})
		running.Go(func() {
			for len(got[i]) < each {
				if reply := consumer.Do("BLPOP", "out0", "out1", "0.001"); !reply.IsNull() {
					got[i] = append(got[i], reply.Elems[1].Text)
				}
			}
		})
	}
	running.Wait()
	assert.Equal(t, slices.Sorted(slices.Values(slices.Concat(want...))), slices.Sorted(slices.Values(slices.Concat(got...))))
}

func TestAScriptNeverBlocksAndWakesWaitersWhenItEnds(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("BLPOP q 0")
	r.expect(`EVAL "return redis.call('blpop', 'q', 0)" 0`, "nil")
	r.expect(`EVAL "redis.call('rpush', 'q', 'a', 'b') return redis.call('lpop', 'q')" 0; LLEN q`, "a", "0")
	waiter.hears("[q b]")
}

func TestAWaiterIsNotIdleButDoesNotHoldUpShutdown(t *testing.T) {
	r := newWaitingRoom(t, "--timeout", "1")
	waiter := r.waiter("BLPOP q 0")
	r.connect("PING").closed()
	r.connect("RPUSH q x")
	waiter.hears("[q x]")
	waiter.send("PING; BLPOP q 0")
	waiter.hears("PONG")
	r.connect().send("SHUTDOWN NOSAVE")
	waiter.closed()
}

func TestAServedWaiterIsReplayedAsAPop(t *testing.T) {
	t.Parallel()
	args := []string{"--appendonly", "yes", "--save", "", "--dir", t.TempDir()}
	server := harness.Bitloom(t, args...)
	connect := connector(t, server.Addr)
	r := waitingRoom{connect(), connect}
	mover, popper := r.waiter("BLMOVE q active RIGHT LEFT 0"), r.waiter("BLPOP q 0")
	r.expect("RPUSH q a b c", "3")
	mover.hears("c")
	popper.hears("[q a]")
	require.NoError(t, server.Stop())
	start(t, args...)().expect("LRANGE q 0 -1; LRANGE active 0 -1", "[b]", "[c]")
}

func TestAServedMoveIsOneChange(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("BLMOVE a b LEFT LEFT 0")
	r.expect("LPUSH a x", "1")
	waiter.hears("x")
	assert.Equal(t, "2", r.info()["rdb_changes_since_last_save"])
	r.expect("LMOVE b b LEFT RIGHT", "x")
	assert.Equal(t, "3", r.info()["rdb_changes_since_last_save"])
}

func TestABlockedCommandIsCountedOnceWhenItEnds(t *testing.T) {
	r := newWaitingRoom(t)
	r.expect("ACL SETUSER u on nopass +@all ~q", "OK")
	refused := r.block(r.connect("AUTH u any"), "BLPOP q 0")
	r.waiter("BRPOP q 0")
	assert.NotContains(t, r.info(), "cmdstat_brpop")
	r.expect("ACL SETUSER u resetkeys; MULTI; RPUSH q x; CLIENT PAUSE 1 WRITE; EXEC", "OK", "OK", "QUEUED", "QUEUED", "[1 OK]")
	refused.hears("-NOPERM…")
	r.awaitInfo("db0", "")
	r.expect("RPUSH other x; BLMPOP 0.001 1 q LEFT", "1", "nil")
	info := r.info()
	assert.Regexp(t, "^calls=0,.*rejected_calls=1,", info["cmdstat_blpop"])
	assert.Regexp(t, "^calls=1,", info["cmdstat_brpop"])
	assert.Regexp(t, "^calls=1,", info["cmdstat_blmpop"])
}

func TestAWaiterIsServedItsOwnCommandWhateverCameBeforeIt(t *testing.T) {
	connect := start(t, "--appendonly", "yes")
	waiter, pusher, long := connect(), connect(), strings.Repeat("x", 300_000)
	for round := range 200 {
		job := strconv.Itoa(round)
		waiter.send(fmt.Sprintf("*3;$3;SET;$1;v;$%d;%s;INCR n;BLPOP q 0", len(long), long))
		time.Sleep(time.Duration(round) * 5 * time.Microsecond) // so that pushes meet every stage of that
		pusher.do("RPUSH q " + job)
		waiter.hears("OK", strconv.Itoa(round+1), "[q "+job+"]")
	}
}
