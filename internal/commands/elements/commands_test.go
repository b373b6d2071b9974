package elements_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/hashes"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/commands/zsets"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/collection"
)

const start = 1_000_000

// A server is one session on one shard, with a clock that the test moves.
type server struct {
	*dispatch.Session
	settings *config.Live
	now      int64
	log      bytes.Buffer
	events   []string
}

func newServer(journaling bool) *server {
	s := &server{now: start, settings: config.NewLive(config.Default())}
	o := keyspace.Options{
		Databases: 1, Shards: 1, Budget: memory.NewBudget(256 << 20),
		Clock: func() time.Time { return time.UnixMilli(s.now) },
	}
	if journaling {
		o.Journal = journal.New(&s.log)
	}
	table := command.NewTable(hashes.Family, sets.Family, zsets.Family, keys.Family, keys.Databases, dispatch.Transactions)
	s.Session = dispatch.NewSession(table, keyspace.New(o), s.settings)
	return s
}

func (s *server) Changed(*keyspace.Tx, []byte) {}
func (s *server) Flushed(*keyspace.Tx)         {}

func (s *server) Notify(_ *keyspace.Tx, name []byte, event notify.Event) {
	s.events = append(s.events, event.Name+":"+string(name))
}

// do runs commands and returns the lines of their replies, joined by spaces.
func (s *server) do(lines ...string) string {
	for _, line := range lines {
		s.Run([][][]byte{bytes.Fields([]byte(line))})
	}
	return strings.Join(strings.Fields(string(s.Reply.Take())), " ")
}

// journalled returns the commands that have been journalled since the last call.
func (s *server) journalled(t *testing.T) (lines []string) {
	t.Helper()
	require.NoError(t, s.Tx.Store().Journal.Flush())
	for rest := s.log.Next(s.log.Len()); len(rest) > 0; {
		complete, args, _, next, err := redcon.ReadNextCommand(rest, nil)
		require.True(t, complete, err)
		if rest = next; string(args[0]) != "SELECT" {
			lines = append(lines, string(bytes.Join(args, []byte(" "))))
		}
	}
	return lines
}

func (s *server) sweep() {
	for more := true; more; {
		more = s.Tx.Sweep(0)
	}
}

// contents lists every entry of every key, whether or not it has expired.
func (s *server) contents() (lines []string) {
	s.Tx.Lock(s.Tx.Store().AllShards())
	snapshot := s.Tx.Databases().Snapshot()
	s.Tx.Unlock()
	defer snapshot.Close()
	snapshot.Drain(0, func(name []byte, item keyspace.Item) bool {
		c, _ := collection.Open(item.Object)
		lines = append(lines, fmt.Sprintf("%s %s", name, c.Kind().Type().Name))
		for e := range c.All {
			lines = append(lines, fmt.Sprintf("%s %s %s %d", name, e.Name.Bytes(new(collection.Digits)), e.Value, e.Expiry))
		}
		return true
	})
	slices.Sort(lines)
	return lines
}

// numbered repeats a format with each number below count.
func numbered(format string, count int) string {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, format, i)
	}
	return string(text)
}

func TestEventsAndJournalEntriesAreThoseOfRedis(t *testing.T) {
	s := newServer(true)
	s.Tx.Store().Observe(s)
	for _, step := range [][3]string{
		{"HSET h a 1 b 2 c 3", "new:h hset:h", "HSET h a 1 b 2 c 3"},
		{"HSETNX h a 2", "", ""},
		{"HEXPIRE h 5 NX FIELDS 2 a none", "hexpire:h", "HPEXPIREAT h 1005000 FIELDS 1 a"},
		{"HINCRBY h a 1", "hincrby:h", "HINCRBY h a 1"},
		{"HINCRBYFLOAT h a 0.1", "hincrbyfloat:h", "HSETEX h KEEPTTL FIELDS 1 a 2.1"},
		{"HGETEX h PERSIST FIELDS 2 a b", "hpersist:h", "HPERSIST h FIELDS 1 a"},
		{"HPERSIST h FIELDS 1 a", "", ""},
		{"HSETEX h FXX PX 7 FIELDS 1 b 9", "hset:h hexpire:h", "HSETEX h PXAT 1000007 FIELDS 1 b 9"},
		{"HSETEX h EXAT 1 FIELDS 1 b 9", "hset:h hdel:h", "HDEL h b"},
		{"HGETDEL h FIELDS 1 c", "hdel:h", "HDEL h c"},
		{"HEXPIRE h 0 FIELDS 1 a", "hdel:h del:h", "HDEL h a"},
		{"SADD s a", "new:s sadd:s", "SADD s a"},
		{"SADD s a", "", ""},
		{"SMOVE s t a", "srem:s del:s new:t sadd:t", "SMOVE s t a"},
		{"SUNIONSTORE s t", "new:s sunionstore:s", "SUNIONSTORE s t"},
		{"SPOP t", "spop:t del:t", "SREM t a"},
		{"SINTERSTORE t s", "new:t sinterstore:t", "SINTERSTORE t s"},
		{"SDIFFSTORE t s t", "del:t", "SDIFFSTORE t s t"},
		{"SPOP s 5", "spop:s del:s", "DEL s"},
	} {
		s.events = nil
		s.do(step[0])
		assert.Equal(t, step[1], strings.Join(s.events, " "), step[0])
		assert.Equal(t, step[2], strings.Join(s.journalled(t), ", "), step[0])
	}
}

func TestEachModeTreatsAnExpiredFieldInItsOwnWay(t *testing.T) {
	for _, padding := range []int{1, 600} {
		s := newServer(true)
		s.do("HSET h"+numbered(" p%d v", padding), "HSETEX h PX 10 FIELDS 1 f v")
		s.journalled(t)
		s.now += 10
		assert.Equal(t, "$1 v *1 :0", s.do("HGET h f", "HPTTL h FIELDS 1 f"))
		s.now++

		s.Tx.Mode = keyspace.Replay
		s.sweep()
		assert.Equal(t, "$1 v", s.do("HGET h f"))

		s.Tx.Mode = keyspace.Frozen
		s.sweep()
		assert.Equal(t, "$-1 :0 *1 :-2", s.do("HGET h f", "HEXISTS h f", "HTTL h FIELDS 1 f"))
		for _, listing := range []string{"HKEYS h", "HSCAN h 0 COUNT 1000", "HRANDFIELD h 1000", "HRANDFIELD h -1000"} {
			assert.NotContains(t, s.do(listing), " f", listing)
		}
		assert.Empty(t, s.journalled(t))

		s.Tx.Mode, s.now = keyspace.Primary, s.now+2000
		s.sweep()
		assert.Equal(t, []string{"HDEL h f"}, s.journalled(t))
		assert.Equal(t, ":"+strconv.Itoa(padding), s.do("HLEN h"))
	}
}

func TestTheLastFieldToExpireTakesItsKeyAndTripsAWatch(t *testing.T) {
	for _, finder := range []string{"HGET h f", "HMGET h f f", "HSTRLEN h f", "HDEL h f", "HRANDFIELD h", "HPERSIST h FIELDS 1 f", ""} {
		s := newServer(true)
		s.do("HSETEX h PX 10 FIELDS 1 f v", "WATCH h")
		s.journalled(t)
		s.Tx.Store().Observe(s)
		if s.now += 11; finder == "" {
			s.sweep()
		} else {
			s.do(finder)
		}
		assert.Equal(t, []string{"hexpired:h", "del:h"}, s.events, finder)
		assert.Equal(t, []string{"HDEL h f"}, s.journalled(t), finder)
		assert.Equal(t, "+OK *-1 :0", s.do("MULTI", "EXEC", "DBSIZE"), finder)
	}
}

func TestASweepDeletesOnlyAFewThousandFieldsAtATime(t *testing.T) {
	for _, keys := range []int{1, 30, 300} {
		s, each := newServer(false), 30_000/keys
		for key := range keys {
			s.do(fmt.Sprintf("HSETEX h%d PX 10 FIELDS %d%s", key, each, numbered(" f%d v", each)))
		}
		s.now += 11
		for left := keys * each; left > 0; {
			require.True(t, s.Tx.Sweep(0))
			before := left
			left = 0
			for key := range keys {
				n, _ := strconv.Atoi(s.do(fmt.Sprint("HLEN h", key))[1:])
				left += n
			}
			require.Less(t, before-left, 5000)
		}
		assert.Equal(t, ":0", s.do("DBSIZE"))
		assert.Zero(t, s.Tx.Store().Budget.Data())
	}
}

var writes = []string{
	"HSET hK F 1 F 2", "HSETNX hK F 3", "HDEL hK F F", "HINCRBY hK F 2", "HINCRBYFLOAT hK F 0.1", "HGET hK F",
	"HGETDEL hK FIELDS 1 F", "HPEXPIRE hK T FIELDS 2 F F", "HPEXPIRE hK T GT FIELDS 1 F", "HPERSIST hK FIELDS 1 F",
	"HGETEX hK PX T FIELDS 2 F F", "HSETEX hK PX T FIELDS 2 F 4 F 5", "HSETEX hK FNX PX T FIELDS 1 F 6",
	"HSETEX hK KEEPTTL FIELDS 1 F 7", "HRANDFIELD hK", "HSET hK F " + strings.Repeat("long", 200),
	"SADD sK F F F", "SADD sK T T", "SREM sK F T", "SMOVE sK sK F", "SPOP sK", "SPOP sK T",
	"SUNIONSTORE sK sK sK", "SINTERSTORE sK sK sK", "SDIFFSTORE sK sK sK", "DEL hK sK",
}

func randomWrite(r *rand.Rand) string {
	if r.IntN(300) == 0 {
		return "SADD s0" + numbered(" %d", 2500)
	} else if r.IntN(100) == 0 {
		return "SPOP s0 2100"
	}
	words := strings.Fields(writes[r.IntN(len(writes))])
	for i, word := range words {
		switch word {
		case "hK", "sK":
			words[i] = word[:1] + strconv.Itoa(r.IntN(4))
		case "F":
			words[i] = []string{"f", "12345678901"}[r.IntN(2)] + strconv.Itoa(r.IntN(4))
		case "T":
			words[i] = strconv.Itoa(r.IntN(30))
		}
	}
	return strings.Join(words, " ")
}

func TestTheJournalReplaysToTheSameStateAndEveryByteIsCounted(t *testing.T) {
	for round := range uint64(6) {
		r, s, replica := seeded.Stream(t, round), newServer(true), newServer(false)
		replica.Tx.Mode, replica.now = keyspace.Replay, 2*start
		for range 10 {
			s.Tx.Lock(s.Tx.Store().AllShards())
			snapshot := s.Tx.Databases().Snapshot()
			s.Tx.Unlock()
			for range 100 {
				if s.now += r.Int64N(2); r.IntN(40) == 0 {
					s.sweep()
				}
				s.do(randomWrite(r))
			}
			snapshot.Close()
			require.NotContains(t, replica.do(s.journalled(t)...), "-ERR")
			require.Equal(t, s.contents(), replica.contents(), "round %d", round)
		}
		s.now += 100
		s.sweep()
		for _, line := range s.contents() {
			require.Regexp(t, ` (hash|set|0)$`, line, "the sweeper missed a field")
		}
		s.do("DEL" + numbered(" h%[1]d s%[1]d", 4))
		assert.Zero(t, s.Tx.Store().Budget.Data(), "round %d", round)
	}
}

func TestSmallRequestsCannotAskForHugeWork(t *testing.T) {
	s := newServer(false)
	s.do("HSET h f v", "SADD s"+numbered(" m%d", 20_000))
	oom := "-" + string(command.ErrOOM)
	assert.Equal(t, oom, s.do("SRANDMEMBER s -9223372036854775807"))
	assert.Equal(t, oom, s.do("HRANDFIELD h -4000000000 WITHVALUES"))
	assert.Equal(t, "-ERR wrong number of arguments", s.do("HSETEX h FIELDS 2147483647 f v"))

	repeated := strings.Repeat(" s", 50_000) // a billion lookups, if each were read
	assert.Equal(t, ":20000 :20000 :1", s.do("SUNIONSTORE u"+repeated, "SINTERCARD 50000"+repeated, "SADD u x"))
	assert.Equal(t, ":1", s.do("SDIFFSTORE u u"+repeated))
}

func TestAFullServerRefusesLargeWritesButStillCombinesSets(t *testing.T) {
	s := newServer(false)
	s.do("SADD s" + numbered(" m%d", 20_000))
	budget := s.Tx.Store().Budget
	budget.SetMaxMemory(budget.Data() + 50_000)
	for _, line := range []string{"SUNIONSTORE u s", "SADD u" + numbered(" m%d", 20_000), "HSET u f " + strings.Repeat("v", 1<<20)} {
		assert.Equal(t, "-"+string(command.ErrOOM)+" :0", s.do(line, "EXISTS u"))
	}
	assert.Regexp(t, `^\*20000 `, s.do("SUNION s s"))
}

func TestHotCommandsDoNotAllocate(t *testing.T) {
	const id = "1234567890123456789"
	for _, padding := range []int{1, 600} {
		s := newServer(false)
		s.do("HSET h n 100000"+numbered(" p%d v", padding), "SADD s "+id+numbered(" %d", padding))
		for _, line := range []string{
			"HSET h p0 w", "HGET h p0", "HMGET h p0 n", "HINCRBY h n 1", "HEXISTS h n", "HLEN h", "HGETALL h", "HDEL h none",
			"HEXPIRE h 100 FIELDS 1 n", "HTTL h FIELDS 1 n", "HRANDFIELD h", "HGET none f",
			"SADD s " + id, "SISMEMBER s " + id, "SMISMEMBER s 1 x", "SCARD s", "SMEMBERS s", "SRANDMEMBER s",
		} {
			args := bytes.Fields([]byte(line))
			pipeline := [][][]byte{args, args}
			assert.Zero(t, heaptest.Allocations(t, 20, func() {
				s.Run(pipeline)
				s.Reply.Take()
			}), "%s, beside %d others", line, padding)
		}
	}
}
