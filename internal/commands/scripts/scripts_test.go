package scripts

import (
	"io"
	"log/slog"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

// The transcripts under test/ cover the replies. These tests cover what needs a small machine.

type fixture struct {
	*Engine
	table   *command.Table
	session *dispatch.Session
}

func newFixture() fixture {
	budget := memory.NewBudget(64 << 20)
	e := New(budget, slog.New(slog.DiscardHandler), "8.8.0")
	faulty := command.Family{Commands: []command.Command{{Name: "fault", Arity: 1, Run: func(*command.Call) error { panic("a bug") }}}}
	table := command.NewTable(e.Family(), e.Functions.Family(), e.Functions.Calls(), strs.Family, bitmaps.Family, sets.Family, dispatch.Transactions, faulty)
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: budget})
	return fixture{e, table, dispatch.NewSession(table, store, config.NewLive(config.Default()))}
}

func words(args ...string) (converted [][]byte) {
	for _, arg := range args {
		converted = append(converted, []byte(arg))
	}
	return converted
}

func (f fixture) do(args ...string) string {
	f.session.Run([][][]byte{words(args...)})
	return string(f.session.Reply.Take())
}

func TestRepliesAndResultsThatDoNotFitEndTheScript(t *testing.T) {
	f := newFixture()
	for _, source := range []string{
		"redis.call('setbit', 'sparse', 2^32 - 1, 1) return redis.pcall('get', 'sparse')",
		"redis.call('sadd', 'set', ('m'):rep(100)) return redis.pcall('srandmember', 'set', -3e5)",
		"local t = {('x'):rep(1000)} for i = 1, 60 do t = {t, t} end return t",
		"local t, s = {}, ('x'):rep(1e6) for i = 1, 1000 do t[i] = s end return redis.pcall('mset', unpack(t))",
	} {
		runtime.GC()
		assert.Contains(t, f.do("EVAL", source, "0"), "-"+errMemory, source)
		assert.Equal(t, ":1\r\n", f.do("EVAL", "return redis.call('getbit', 'sparse', 2^32 - 1)", "0"))
	}
}

func TestAScriptThatStoresWithoutEndIsRefusedMemory(t *testing.T) {
	f := newFixture()
	assert.Contains(t, f.do("EVAL", "local s = ('x'):rep(5000) for i = 1, 1e9 do redis.call('set', i, s) end", "0"), "-OOM ")
	assert.Less(t, f.budget.Used(), f.budget.Machine())
}

func TestWhatScriptsJournalCannotPileUpWithoutEnd(t *testing.T) {
	for _, opening := range []string{"PING", "MULTI"} {
		f := newFixture()
		log := journal.New(io.Discard)
		f.session.Tx.Store().Journal = log
		write := func() string { return f.do("EVAL", "return redis.call('set', 'k', ('x'):rep(3e5))", "0") }
		replies := []string{f.do(opening)}
		for range 100 {
			replies = append(replies, write())
		}
		refused := strings.Contains(strings.Join(replies, "")+f.do("EXEC"), "-OOM ")
		assert.Equal(t, opening == "MULTI", refused, "only a transaction cannot be written as it goes")
		assert.Less(t, log.Unwritten(), f.budget.Machine()/4, opening)
		_ = log.Flush() // io.Discard cannot fail
		assert.Equal(t, "+OK\r\n", write(), opening)
	}
}

func TestARefusedExecLeavesTheClientsTransactionAlone(t *testing.T) {
	const source, refusal = "return redis.pcall('exec')", "-ERR This Redis command is not allowed from script\r\n"
	f := newFixture()
	f.do("WATCH", "k")
	assert.Equal(t, refusal, f.do("EVAL", source, "0"))
	f.do("SET", "k", "1")
	f.do("MULTI")
	assert.Equal(t, "*-1\r\n", f.do("EXEC"))
}

func TestRepeatedCommandsAreEachRunAndCounted(t *testing.T) {
	f := newFixture()
	const source = `for i = 1, 100 do redis.call('setbit', 1, i, 1) end
		for key = 2, 9 do redis.call('setbit', key, 0, 1) redis.call('setbit', key, 1, 1) end
		assert(redis.pcall('setbit', 9, 2).err:find('Wrong number of args'))
		return {redis.call('bitcount', 1), redis.call('bitcount', 9), redis.call('getdel', 9) and redis.call('getdel', 9)}`
	assert.Equal(t, "*3\r\n:100\r\n:2\r\n$-1\r\n", f.do("EVAL", source, "0"))
	assert.EqualValues(t, 116, f.table.Find(words("setbit")).Stats().Calls)
}

func TestTheCacheKeepsLoadedScriptsAndTheLatestOthers(t *testing.T) {
	f := newFixture()
	source := func(n int) string { return "return " + strconv.Itoa(n) }
	cached := func(n int) bool { return f.cache.byName[digestOf([]byte(source(n)))] != nil }
	f.do("SCRIPT", "LOAD", source(-1))
	for n := range maxUnpinned + 2 {
		f.do("EVAL", source(n), "0")
		f.do("EVAL", source(0), "0")
	}
	assert.Equal(t, []bool{true, true, false, false, true}, []bool{cached(-1), cached(0), cached(1), cached(2), cached(3)})
	assert.Equal(t, Stats{Cached: maxUnpinned + 1, Bytes: int(f.budget.Used()), Evicted: 2}, f.Stats())
	f.do("SCRIPT", "FLUSH")
	assert.Zero(t, f.budget.Used())
}

func TestLoadingStopsWhenTheBudgetIsSpent(t *testing.T) {
	f := newFixture()
	ballast := f.budget.NewBuffer(memory.Output)
	for ballast.Resize(ballast.Size()+512) == nil {
		continue
	}
	assert.Contains(t, f.do("SCRIPT", "LOAD", "return 1"), "-OOM ")
	assert.Zero(t, f.Stats().Cached)
}

func TestAFaultInACommandIsNotCaughtByTheScript(t *testing.T) {
	f := newFixture()
	assert.Panics(t, func() { f.do("EVAL", "pcall(redis.pcall, 'fault') redis.call('set', 'k', 'v')", "0") })
	f.session.Close()
	f.session = dispatch.NewSession(f.table, f.session.Tx.Store(), config.NewLive(config.Default()))
	assert.Equal(t, "$-1\r\n", f.do("EVAL", "return redis.call('get', 'k')", "0"))
}

func TestCallingACommandThatReturnsANumberAllocatesNothing(t *testing.T) {
	f := newFixture()
	allocations := func(calls string) int {
		commands := [][][]byte{words("EVAL", "for i = 1, "+calls+" do redis.call('getbit', 'k', i) redis.call('setbit', 'k', i, 1) end", "0")}
		return heaptest.Allocations(t, 100, func() {
			f.session.Run(commands)
			f.session.Reply.Take()
		})
	}
	assert.InDelta(t, allocations("1"), allocations("50"), 1)
}

func TestAStatusThatAScriptCanSeeIsItsOwn(t *testing.T) {
	f := newFixture()
	const set = "redis.call('set', 'k', 'v')"
	for _, status := range []string{
		set,
		"(function() return " + set + " end)()",
		`loadstring("return ` + set + `")()`,
		"select(2, pcall(function() return " + set + " end))",
	} {
		assert.Equal(t, "+changed\r\n", f.do("EVAL", "local status = "+status+" status.ok = 'changed' return status", "0"))
		assert.Equal(t, "+OK\r\n", f.do("EVAL", "return "+set, "0"))
	}
	assert.Equal(t, ":7\r\n", f.do("EVAL", "local redis = {call = function() return 7 end} return "+set, "0"))
}

func TestAScriptMayChangeItsArguments(t *testing.T) {
	f := newFixture()
	assert.Equal(t, ":2\r\n", f.do("EVAL", "ARGV[1] = ARGV[1] + 1 return ARGV[1]", "0", "1"))
	assert.Equal(t, ":1\r\n", f.do("EVAL", "function ARGV:count() return #self end return ARGV:count()", "0", "a"))
	assert.Equal(t, "*2\r\n:0\r\n:7\r\n", f.do("EVAL", "local t, u, v = {}, {}, {} KEYS[1] = 7 return {#t + #u + #v, KEYS[1]}", "1", "k"))
}

func TestAScriptFindsNoTraceOfEarlierArguments(t *testing.T) {
	f := newFixture()
	f.do("EVAL", "ARGV.name, ARGV[7], ARGV[100] = 1, 2, 3 setmetatable(KEYS, {__index = ARGV})", "1", "a", "b", "c")
	assert.Equal(t, "*3\r\n:1\r\n:1\r\n:1\r\n", f.do("EVAL", "return {#ARGV, next(ARGV, 1) == nil, KEYS.name == nil and #KEYS == 0}", "0", "x"))
}

func BenchmarkScripts(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"set", "return redis.call('set', KEYS[1], ARGV[1])"},
		{"bloom", `local new = 0
			for i = 0, 6 do
				if redis.call('setbit', KEYS[1], (ARGV[1] + i * ARGV[2]) % 10000000, 1) == 0 then new = 1 end
			end
			return new`},
		{"limit", "return redis.call('incr', KEYS[1]) <= tonumber(ARGV[2]) and 1 or 0"},
		{"json", `local job = cjson.decode('{"name":"mail","attempts":3,"data":{"to":"a@example.com","ids":[1,2,3]}}')
			job.attempts = job.attempts + 1
			return redis.call('set', KEYS[1], cjson.encode(job))`},
		{"msgpack", `return redis.call('incrby', KEYS[1], cmsgpack.unpack('\131\165delay\100\168attempts\3\164name\164mail').delay)`},
	} {
		f, digest := newFixture(), digestOf([]byte(c.source))
		f.do("SCRIPT", "LOAD", c.source)
		f.do("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function(KEYS, ARGV) "+c.source+" end)")
		for _, call := range [][2]string{{"EVALSHA", string(digest[:])}, {"FCALL", "f"}} {
			b.Run(c.name+"/"+call[0], func(b *testing.B) {
				commands := make([][][]byte, 1<<15)
				for i := range commands {
					commands[i] = words(call[0], call[1], "1", "k", strconv.Itoa(i*30011), strconv.Itoa(i*7919+123456789))
				}
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					f.session.Run(commands[i%len(commands):][:1])
					if reply := f.session.Reply.Take(); reply[0] == '-' {
						b.Fatal(string(reply))
					}
				}
			})
		}
	}
}
