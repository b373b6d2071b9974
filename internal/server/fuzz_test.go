package server_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/library"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/stream"
	"github.com/bitloom/bitloom/test/harness"
)

var (
	fuzzKeys = strings.Fields("short sparse dense sketch bloom cuckoo counts top digest hash set list zset places stream dict missing missing")
	fuzzData = []string{
		"SET short 12", "SETBIT sparse 3000000 1", "SETBIT dense 70000 1", "BITOP NOT dense dense", "PFADD sketch a b c",
		"CMS.INITBYDIM counts 7 2", "TOPK.RESERVE top 2", "TDIGEST.CREATE digest", "TDIGEST.ADD digest 1 2", "BF.ADD bloom a", "CF.ADD cuckoo a", "ID.ASSIGN dict 1 a",
		"HSET hash 1 1 2 2 a b", "SADD set 1 2 3", "RPUSH list 1 a 2 1 3", "ZADD zset 1 1 1 a 2 2 -inf 3", "DEL missing",
		"GEOADD places 1 1 1 2 2 a 179.9 85 2", "XADD stream 1-* a 1", "XADD stream 2-* a 1 b 2", "XGROUP CREATE stream g 0 MKSTREAM",
		"XREADGROUP GROUP g a COUNT 2 STREAMS stream >", "DEL stream",
	}
	// fuzzDumps makes the payloads of the commands that take one.
	fuzzDumps = map[string]string{
		"restore": "DUMP key", "bm.import": "BM.EXPORT dense", "bf.loadchunk": "BF.SCANDUMP bloom 0", "cf.loadchunk": "CF.SCANDUMP cuckoo 0",
		"function|restore": "FUNCTION DUMP",
	}
	// groupKeys are the keys that suit a group of commands. Those of streams need so many other words to fit that chance seldom finds one.
	groupKeys     = map[string]string{"stream": "stream", "geo": "places"}
	streamIDs     = strings.Fields("0 1-0 1-1 2-0 2-1 3-* > $ + - (1-0 18446744073709551615-18446744073709551615")
	rates, bounds = []string{"0.01", "0.5"}, strings.Fields("- + [1 (a (1 0 2 inf")
	fittingWords  = map[string][]string{
		"error": rates, "error-rate": rates, "probability": rates, "decay": rates, "min": bounds, "max": bounds,
		"script": {"return KEYS", "return redis.pcall('INCR', KEYS[1])"},
		"id":     append(streamIDs, plainWords...), "last-id": streamIDs, "lastid": streamIDs, "max-deleted-id": streamIDs, "group": {"g"},
		"start": append(plainWords, "-"), "end": append(plainWords, "+"), "longitude": {"1", "2", "-180", "180"}, "latitude": {"1", "2", "-85.05"},
		"function": {"f"}, "library": {"l"}, "code": {"#!lua name=l\nredis.register_function('f', function(k, a) return redis.pcall('XADD', k[1], '*', unpack(a)) end)"},
	}
	plainWords = strings.Fields("0 1 1 2 3 -1 a")
	oddWords   = append(strings.Split("-2,7,64,513,65536,300000,0.01,1e-300,1e308,inf,-inf,nan,,*,[,[a,(1,-,+,i64,u63,u8,#9,1-2,or,"+
		"1000000009000,4294967296,9223372036854775807,-9223372036854775807,-9223372036854775808", ","), strings.Repeat("long", 200))
	syntaxLexeme = regexp.MustCompile(`[\[\]<>|]|[^\[\]<>| ]+`)
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// A speller makes the arguments of one command from its Syntax.
type speller struct {
	*rand.Rand
	rest     []string
	repeats  int    // of each list, so that numkeys and the like agree with it
	usualKey string // so that several keys are often of one type
	payload  string // a value that the server has dumped
}

// group returns one of the alternatives up to the closing bracket. Outside brackets, a choice is of single items.
func (s *speller) group(bracketed bool) []string {
	alternatives, chosen := [][]string{nil}, []string(nil)
	for len(s.rest) > 0 {
		lexeme, last := s.rest[0], &alternatives[len(alternatives)-1]
		switch s.rest = s.rest[1:]; lexeme {
		case "]", ">":
			return pick(s.Rand, alternatives)
		case "|":
			alternatives = append(alternatives, nil)
			continue
		case "...":
			*last = slices.Repeat(*last, s.repeats-1)
		case "<":
			*last = append(*last, s.group(true)...)
		case "[":
			if words := s.group(true); s.IntN(3) == 0 || s.repeats > 1 && s.IntN(2) == 0 {
				*last = append(*last, words...)
			}
		default:
			*last = append(*last, s.word(lexeme))
		}
		if !bracketed && (len(s.rest) == 0 || s.rest[0] != "|") {
			alternatives, chosen = [][]string{nil}, append(chosen, pick(s.Rand, alternatives)...)
		}
	}
	return chosen
}

func (s *speller) word(name string) string {
	switch {
	case name == strings.ToUpper(name):
		return name
	case s.IntN(4) > 0 && strings.HasPrefix(name, "num"):
		return strconv.Itoa(s.repeats)
	case name != "numkeys" && strings.Contains(name, "key"), name == "source", name == "destination":
		return pick(s.Rand, []string{s.usualKey, pick(s.Rand, fuzzKeys)})
	case name == "payload", name == "data":
		return s.payload
	case s.IntN(3) == 0:
		return pick(s.Rand, oddWords)
	case fittingWords[name] != nil:
		return pick(s.Rand, fittingWords[name])
	}
	return pick(s.Rand, plainWords)
}

// spell returns a call of c. Now and then a word is missing, or a script makes the call.
func spell(r *rand.Rand, c *command.Command, payload string) []string {
	s := speller{r, syntaxLexeme.FindAllString(c.Syntax, -1), max(1, r.IntN(4)), pick(r, fuzzKeys), payload}
	if key := groupKeys[c.Group()]; key != "" && r.IntN(4) > 0 {
		s.usualKey = key
	}
	words := append(strings.Split(c.FullName(), "|"), s.group(false)...)
	switch at := r.IntN(len(words)); r.IntN(16) {
	case 0:
		return slices.Delete(words, at+1, min(at+2, len(words)))
	case 1:
		return append([]string{"EVAL", "return redis.call(unpack(ARGV))", "0"}, words...)
	}
	return words
}

func openSession(table *command.Table, o keyspace.Options, settings *config.Live) *dispatch.Session {
	o.Databases, o.Shards = 2, 2
	return dispatch.NewSession(table, keyspace.New(o), settings)
}

// contents describes every key, expired or not, whatever form its value is held in.
func contents(t *testing.T, store *keyspace.Store) map[string]string {
	t.Helper()
	tx, all := store.NewLocker(), map[string]string{}
	tx.Lock(store.AllShards())
	snapshot, counted := tx.Databases().Snapshot(), int(tx.Databases().Count(0).ExpiringParts+tx.Databases().Count(1).ExpiringParts)
	tx.Unlock()
	defer snapshot.Close()
	for db := range store.Databases {
		snapshot.Drain(db, func(name []byte, item keyspace.Item) bool {
			if c, ok := collection.Open(item.Object); ok && c.NextExpiry() != 0 {
				counted--
			}
			text := textOf(t, item)
			all[fmt.Sprintf("%d %q", db, name)] = fmt.Sprintf("until %d: %.200q %.8x", item.Expiry, text, sha256.Sum256(text))
			return true
		})
	}
	require.Zero(t, counted, "hashes with expiring fields")
	return all
}

func textOf(t *testing.T, item keyspace.Item) []byte {
	t.Helper()
	switch o := item.Object.(type) {
	case nil:
		return item.Bytes
	case str.HLL:
		return o.AppendBytes(nil)
	case str.String:
		return o.AppendRange(nil, 0, o.Len())
	case *str.Lazy:
		return o.Force().AppendRange(nil, 0, o.Force().Len())
	case *stream.Stream: // its payload has times that a log does not
		return fmt.Append(nil, rdb.Digest(item, 0), o.Added, o.MaxDeletedID)
	}
	if c, ok := collection.Open(item.Object); ok {
		var entries []string
		for e := range c.All {
			entries = append(entries, fmt.Sprintf("%s=%s@%d", e.Name.Bytes(new(collection.Digits)), e.Value, e.Expiry))
		}
		return fmt.Append(nil, slices.Sorted(slices.Values(entries)))
	}
	var payload bytes.Buffer
	require.NoError(t, rdb.WritePayload(&payload, item))
	return payload.Bytes()
}

// The table has only the commands on data and scripts, so nothing here reaches a file or a socket.
func FuzzCommandsReplyOnceReplayAlikeAndReturnTheirMemory(f *testing.F) {
	f.Add("one")
	f.Add("two")
	f.Fuzz(func(t *testing.T, seed string) {
		r, now := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed)))), time.UnixMilli(1e12)
		budget, log, settings := memory.NewBudget(64<<20), new(bytes.Buffer), config.NewLive(config.Default())
		engine := scripts.New(budget, slog.New(slog.DiscardHandler), "8.0.0")
		table, replayed := server.DataTable(engine), server.ReplayTable(engine.Functions)
		s := openSession(table, keyspace.Options{Budget: budget, Journal: journal.New(log), Clock: func() time.Time { return now }}, settings)
		store := s.Tx.Store()
		commands := slices.DeleteFunc(slices.Clone(table.Entries()), func(c *command.Command) bool { return c.Name == "pfselftest" }) // slow, and has no input
		store.SetEviction(0, pick(r, []string{"noeviction", "allkeys-lru", "volatile-lfu"}), 5, 10, 1)
		s.Reply.RESP3 = r.IntN(2) == 0

		replies := bufio.NewReader(nil)
		run := func(words ...string) harness.Reply {
			// As from a socket, the arguments lie in one buffer, with room behind each, that is then reused.
			frame := harness.AppendCommand(nil, words...)
			_, args, _, _, _ := redcon.ReadNextCommand(frame, nil)
			s.Run([][][]byte{args})
			require.True(t, bytes.Equal(frame, harness.AppendCommand(nil, words...)), "%.100q changed its arguments", words)
			clear(frame)
			raw := s.Reply.Take()
			if len(raw) > 64<<10 { // millions of ids, which would take all the time
				return harness.Reply{Raw: "*"}
			}
			replies.Reset(bytes.NewReader(raw))
			reply, err := harness.ReadReply(replies)
			require.True(t, err == nil && len(reply.Raw) == len(raw), "%.100q gave %.100q", words, raw)
			require.False(t, reply.Err() != nil && strings.Contains(reply.Text, "runtime error"), "%.100q gave %s", words, reply.Text)
			return reply
		}
		sweeper := store.NewLocker()
		for range 1000 {
			run(strings.Fields(pick(r, fuzzData))...)
			c, payload := pick(r, commands), ""
			if dump := fuzzDumps[c.FullName()]; dump != "" {
				reply := run(strings.Fields(strings.Replace(dump, "key", pick(r, fuzzKeys), 1))...)
				if payload = reply.Text; len(reply.Elems) == 2 { // a cursor and a chunk
					payload = reply.Elems[1].Text
				}
			}
			for range 20 {
				if run(spell(r, c, payload)...).Err() == nil {
					break
				}
			}
			if r.IntN(8) == 0 {
				run("EXEC")
			}
			now = now.Add(time.Duration(r.IntN(100)) * time.Millisecond)
			sweeper.Sweep(r.IntN(store.Shards))
		}
		run("DISCARD")

		require.NoError(t, store.Journal.Flush())
		again := openSession(replayed, keyspace.Options{Budget: memory.NewBudget(1 << 30)}, settings)
		again.Tx.Mode = keyspace.Replay
		_, err := aof.Replay(bytes.NewReader(log.Bytes()), 0, int64(log.Len()), func(int) error { return nil }, again.Replay)
		require.NoError(t, err)
		require.Equal(t, contents(t, store), contents(t, again.Tx.Store()))
		require.Equal(t, library.Sources(store.Libraries().All()), library.Sources(again.Tx.Store().Libraries().All()))

		run("FLUSHALL")
		run("SCRIPT", "FLUSH")
		run("FUNCTION", "FLUSH")
		s.Close()
		require.Zero(t, budget.Used())
	})
}
