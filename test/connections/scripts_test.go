package connections

import (
	"crypto/sha1"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func eval(source string) string { return `EVAL "` + source + `" 0` }

// spin starts a script that never ends, and returns once it has run the given Lua.
func spin(connect func(...string) *client, first string) *client {
	listener, runner := connect("SUBSCRIBE started"), connect()
	runner.send(eval(first + " redis.call('publish', 'started', 1) while true do pcall(function() while true do end end) end"))
	listener.hears("[message started 1]")
	return runner
}

func TestClientsThatWaitForASlowScriptAreToldBusyAndCanKillIt(t *testing.T) {
	t.Parallel()
	connect := start(t, "--lua-time-limit", "200")
	queuer, waiters := connect("MULTI", "SET k v"), map[string]*client{}
	runner := spin(connect, "redis.call('get', 'k')")
	for _, line := range []string{"GET k", "MGET a k b", "KEYS *", eval("return 1")} {
		waiters[line] = connect()
		waiters[line].send(line)
	}
	for _, waiter := range waiters {
		waiter.hears("-BUSY …")
	}
	queuer.expect("EXEC", "-EXECABORT Transaction discarded because of: BUSY …")
	queuer.expect("PING; INFO; MGET a b; SHUTDOWN; MULTI; GET k; DISCARD", "-BUSY …", "-BUSY …", "-BUSY …", "-BUSY …", "OK", "-BUSY …", "OK")
	queuer.expect("SCRIPT KILL; GET k; SCRIPT KILL", "OK", "nil", "-NOTBUSY …")
	runner.hearsOnly("-ERR Script killed by user with SCRIPT KILL... script: …")
}

func TestMonitorShowsAScriptAndThenItsCommands(t *testing.T) {
	t.Parallel()
	connect := start(t)
	monitor, c := connect("MONITOR"), connect()
	c.expect(eval("redis.call('select', 2) return redis.call('incr', 'n')")+"; GET n", "1", "nil")
	for _, want := range []string{c.LocalAddr().String() + `] "EVAL"`, `lua] "select" "2"`, `[2 lua] "incr" "n"`, `"GET" "n"`} {
		assert.Contains(t, monitor.receive().Text, want)
	}
}

func TestKeysThatAScriptReadsAreTracked(t *testing.T) {
	t.Parallel()
	connect := start(t)
	reader := connect("HELLO 3", "CLIENT TRACKING ON OPTIN", "CLIENT CACHING YES", eval("redis.call('ping') redis.call('get', 'k')"))
	connect(eval("redis.call('set', 'k', 1)"))
	reader.hearsOnly(invalidation("k"))
}

func TestKeysThatAScriptOnlyDeclaresAreNotTracked(t *testing.T) {
	t.Parallel()
	connect := start(t)
	reader := connect("HELLO 3", "CLIENT TRACKING ON", `EVAL "return 1" 1 k`, `EVAL_RO "return 1" 1 k`)
	connect("SET k 1")
	reader.hearsOnly()
}

func TestABlockedClientSeesOnlyWhatAScriptLeaves(t *testing.T) {
	room := newWaitingRoom(t)
	waiter := room.waiter("BLPOP jobs 0")
	room.connect(eval("redis.call('rpush', 'jobs', 'a', 'b') redis.call('lpop', 'jobs')"))
	waiter.hearsOnly("[jobs b]")
}

func TestAReplicaGetsAScriptsWritesAndRefusesItsOwn(t *testing.T) {
	t.Parallel()
	primary := harness.Bitloom(t)
	replica := start(t)("REPLICAOF " + strings.Replace(primary.Addr, ":", " ", 1))
	replica.awaitInfo("master_link_status", "up")
	dice := connector(t, primary.Addr)().do(eval("redis.call('set', 'k', math.random(1e9)) return redis.call('get', 'k')")).Text
	harness.Await(t, "the write", func() bool { return replica.do(eval("return redis.call('get', 'k')")).Text == dice })
	replica.expect(eval("redis.call('del', 'k')")+";"+eval(`#!lua\nreturn 1`)+"; GET k", "-READONLY …", "-READONLY …", dice)
}

func TestErrorsOfAScriptsCommandsAreCountedOnce(t *testing.T) {
	t.Parallel()
	c := start(t)()
	c.expect(eval("redis.call('select', 99)")+";"+eval("return redis.pcall('select', 99)")+";"+eval("error('x')"), "-ERR …", "-ERR …", "-ERR …")
	info := c.info()
	assert.Equal(t, "count=3", info["errorstat_ERR"])
	assert.Regexp(t, "^calls=2,.*failed_calls=2", info["cmdstat_select"])
	assert.Regexp(t, "^calls=3,.*failed_calls=3", info["cmdstat_eval"])
}

// Scripts lock undeclared keys in any order, against commands that lock several or all.
func TestScriptsAreAtomicAndNeverDeadlock(t *testing.T) {
	t.Parallel()
	const (
		move = `local from, to = 'k' .. math.random(8), 'k' .. math.random(8)
			redis.call('decr', from) for i = 1, tonumber(ARGV[1]) do end redis.call('incr', to) return 0`
		sum = "local sum = 0 for i = 8, 1, -1 do sum = sum + (redis.call('get', 'k' .. i) or 0) end return sum"
	)
	server := harness.Bitloom(t)
	var clients sync.WaitGroup
	for _, pipeline := range [][][]string{
		{{"EVAL", move, "0", "1"}, {"GET", "k1"}, {"EVAL", sum, "1", "k3"}, {"DBSIZE"}},
		{{"EVAL", move, "1", "k5", "2000"}},
		{{"EVAL", sum, "0"}},
		{strings.Fields("MGET k1 k2 k3 k4 k5 k6 k7 k8")},
		{{"MULTI"}, {"INCR", "k2"}, {"EVAL", move, "0", "1"}, {"DECR", "k7"}, {"EXEC"}},
		{{"MULTI"}, {"INCR", "k8"}, {"DECR", "k1"}, {"EXEC"}},
	} {
		conn := server.Connect(t, harness.RESP2).Conn
		clients.Go(func() {
			for range 500 {
				replies, err := conn.Pipeline(pipeline...)
				if err != nil {
					t.Error(err)
					return
				}
				for i, reply := range replies {
					if name := pipeline[i][0]; name == "MGET" || name == "EVAL" {
						assert.Zero(t, total(reply), reply.Raw)
					}
					assert.NoError(t, reply.Err())
				}
			}
		})
	}
	clients.Wait()
	require.Equal(t, "0", server.Connect(t, harness.RESP2).Do("EVAL", sum, "0").Text)
}

func total(reply harness.Reply) (sum int) {
	if reply.Kind() != '*' && !reply.IsNull() {
		sum, _ = strconv.Atoi(reply.Text) // QUEUED counts as zero
	}
	for _, element := range reply.Elems {
		sum += total(element)
	}
	return sum
}

func TestAConnectionThatAskedForTheDebuggerRunsNoScripts(t *testing.T) {
	t.Parallel()
	const refused, write = "-ERR Bitloom has no script debugger …", "return redis.call('incr', 'n')"
	connect := start(t)
	byName := fmt.Sprintf("EVALSHA %x 0", sha1.Sum([]byte(write)))
	for i, mode := range []string{"YES", "sync"} {
		c := connect()
		c.expect("SCRIPT DEBUG "+mode, refused)
		c.expect(eval(write), refused)
		c.expect(byName, refused)
		c.expect("RESET; SCRIPT DEBUG maybe", "RESET", "-ERR Use SCRIPT DEBUG YES/SYNC/NO")
		c.expect("MULTI; "+byName+"; EXEC", "OK", "QUEUED", "[-ERR Bitloom has no script debugger …")
		connect().expect(eval(write), strconv.Itoa(2*i+1))
		c.expect("SCRIPT DEBUG NO; "+byName, "OK", strconv.Itoa(2*i+2))
	}
}

// The race detector is the judge of this one too.
func TestInfoCountsScriptsWhileTheyAreLoaded(t *testing.T) {
	connect := start(t)
	loader, monitor := connect(), connect()
	for i := range 100 {
		loader.send(eval("return " + strconv.Itoa(i)))
		assert.Contains(t, []string{strconv.Itoa(i), strconv.Itoa(i + 1)}, monitor.info()["number_of_cached_scripts"])
		loader.hears(strconv.Itoa(i))
	}
}
