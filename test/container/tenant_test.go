//go:build cgroup && cluster

package container

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const (
	parts       = 6
	daysPerPart = 24
	dayLength   = mib / 4
	library     = `#!lua name=logins
redis.register_function('login', function(keys, args)
	redis.call('HINCRBY', keys[2], 'logins', 1)
	return redis.call('SETBIT', keys[1], args[1], 1)
end)`
)

var redirection = regexp.MustCompile("^(MOVED|CLUSTERDOWN|TRYAGAIN|LOADING|EXECABORT)")

// A tenant is the only client of one hash tag, and knows exactly which of its commands have taken effect.
// While a primary may die it sends transactions, each of which stores how long the history is with it.
type tenant struct {
	*rand.Rand
	t       *testing.T
	tag     string
	days    []string
	addrs   []string
	calm    *sync.RWMutex
	batches atomic.Int64

	history []exchange
	safe    int // how much of the history no kill can take
	entries int // of the stream
}

// An exchange has no reply if that was lost.
type exchange struct {
	command command
	reply   string
}

func (w *tenant) run(ctx context.Context) {
	for attempt := 0; ; attempt++ {
		conn, err := harness.Dial(w.addrs[attempt%len(w.addrs)], harness.RESP2)
		if err == nil {
			found := w.recover(conn)
			for found && ctx.Err() == nil {
				found = w.sendBatch(conn)
			}
			conn.Close()
			if found {
				return
			}
		}
		if w.t.Failed() {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// recover cuts from the history what the server lacks. It reports whether that server has the tag.
func (w *tenant) recover(conn *harness.Conn) bool {
	reply, err := conn.Do("GET", w.tag+"history")
	if err != nil || reply.Err() != nil {
		return false
	}
	length, _ := strconv.Atoi(reply.Text)
	w.history = w.history[:max(length, w.safe)]
	return true
}

// sendBatch reports whether the connection is still the right one.
func (w *tenant) sendBatch(conn *harness.Conn) (ok bool) {
	var batch []command
	for _, line := range w.preparation() {
		batch = append(batch, w.expand(line))
	}
	for range 1 + w.IntN(30) {
		batch = append(batch, w.expand(pick(w.Rand, repertoire...)))
	}
	if w.calm.TryRLock() {
		defer w.calm.RUnlock()
		ok = w.sendPipeline(conn, batch)
	} else {
		ok = w.sendTransaction(conn, batch)
	}
	if ok {
		w.batches.Add(1)
		time.Sleep(5 * time.Millisecond)
	}
	return ok
}

func (w *tenant) sendPipeline(conn *harness.Conn, batch []command) bool {
	replies, err := conn.Pipeline(batch...)
	if !assert.NoError(w.t, err) { //nolint:testifylint // this is not the test's goroutine
		return false
	}
	for i, reply := range replies {
		if !redirection.MatchString(reply.Text) {
			w.history = append(w.history, exchange{batch[i], reply.Raw})
		}
	}
	w.safe = len(w.history)
	return !redirection.MatchString(replies[len(replies)-1].Text)
}

func (w *tenant) sendTransaction(conn *harness.Conn, batch []command) bool {
	start := len(w.history)
	batch = append(batch, command{"SET", w.tag + "history", itoa(start + len(batch) + 1)})
	for _, c := range batch {
		w.history = append(w.history, exchange{command: c})
	}
	replies, err := conn.Pipeline(slices.Concat([]command{{"MULTI"}}, batch, []command{{"EXEC"}})...)
	if err != nil {
		return false
	}
	outcome := replies[len(replies)-1]
	if outcome.Err() != nil {
		assert.Regexp(w.t, redirection, outcome.Text)
		return false
	}
	for i, reply := range outcome.Elems {
		w.history[start+i].reply = reply.Raw
	}
	return true
}

func (w *tenant) repeatOn(oracle *harness.Client) {
	for i, e := range w.history {
		if reply := oracle.Do(e.command...); e.reply != "" {
			require.Equal(w.t, reply.Raw, e.reply, "command %d: %.40q", i, e.command[:min(len(e.command), 8)])
			require.NoError(w.t, reply.Err(), "command %d: %.40q", i, e.command[:min(len(e.command), 8)])
		}
	}
	w.t.Logf("%s: %d commands", w.tag, len(w.history))
}

func (w *tenant) preparation() (lines []string) {
	if len(w.history) > 0 {
		return nil
	}
	return append(slices.Repeat([]string{"SET @day bitmap"}, daysPerPart),
		"CMS.INITBYDIM @cms 2000 4", "TOPK.RESERVE @topk 10 2000 4 0.9", "TDIGEST.CREATE @digest COMPRESSION 1000",
		"BF.RESERVE @window 0.000001 6000 WINDOW 86400", "XGROUP CREATE @stream readers 0 MKSTREAM")
}

// In the repertoire, @name is a key of the tenant. Other words in lower case stand for what expand draws.
var repertoire = []string{
	"SET @day bitmap", "SETBIT @day offset 1", "SETBIT @day offset 0", "GETBIT @day offset", "BITCOUNT @day", "BITCOUNT @day small offset",
	"BITFIELD @day INCRBY u13 offset small", "BITPOS @day 1 small", "BITOP XOR @day @day @day", "BITOP OR @day @day @day",
	"SETRANGE @day small user", "DIGEST @day", "COPY @day @spare REPLACE", "PEXPIREAT @day 4000000000000", "DEL @spare",
	"BM.ADD @day offsets", "BM.REM @day offsets", "BM.COUNT 1&2-3 @day @day @day", "BM.STORE @day 1|2 @day @day",
	"BM.SERIES 4 @day @day @day @day WINDOW 2", "BM.LIFECYCLE 3 @day @day @day FILTER @day", "BM.COHORTS 3 @day @day @day",
	"BM.FUNNEL 2 4 @day @day @day @day WINDOW ALL", "BM.RETENTION @day @day @day", "BM.FREQUENCY @day @day", "BM.STREAK @day offset",
	"ID.ASSIGN @ids users", "ID.MARK @ids @day users", "ID.FORGET @ids user", "ID.NAMES @ids small",
	"PFADD @hll users", "PFCOUNT @hll", "BF.MADD @bloom users", "BF.MADD @window users", "BF.MEXISTS @window users",
	"CF.ADDNX @cuckoo user", "CMS.INCRBY @cms user small", "TOPK.ADD @topk few", "TDIGEST.ADD @digest 7",
	"HSET @hash user small", "HPEXPIREAT @hash 4000000000000 FIELDS 1 user", "SADD @set users", "SREM @set users",
	"RPUSH @list users", "LPOP @list 15", "ZADD @zset small user", "ZPOPMIN @zset", "GEOADD @places few few user", "INCR @counter",
	"XADD @stream MAXLEN 300 entry user small", "XREADGROUP GROUP readers ann COUNT 2 STREAMS @stream >", "XLEN @stream",
	"FCALL login 2 @day @hash offset",
}

func (w *tenant) expand(line string) (c command) {
	user := func(int) []string { return []string{"u" + itoa(w.IntN(5000))} }
	offset := func(int) []string { return []string{itoa(w.IntN(8 * dayLength))} }
	for word := range strings.FieldsSeq(line) {
		switch word {
		case "@day":
			c = append(c, w.tag+"day"+itoa(w.IntN(daysPerPart)))
		case "bitmap":
			c = append(c, pick(w.Rand, w.days...))
		case "offset":
			c = repeated(c, 1, offset)
		case "offsets":
			c = repeated(c, 1+w.IntN(50), offset)
		case "user":
			c = repeated(c, 1, user)
		case "users":
			c = repeated(c, 1+w.IntN(30), user)
		case "small":
			c = append(c, itoa(1+w.IntN(1000)))
		case "few":
			c = append(c, itoa(w.IntN(8)))
		case "entry":
			w.entries++
			c = append(c, itoa(w.entries))
		default:
			c = append(c, strings.Replace(word, "@", w.tag, 1))
		}
	}
	return c
}
