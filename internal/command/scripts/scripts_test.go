package scripts

import (
	"log/slog"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/command/bitmaps"
	"github.com/bitloom/bitloom/internal/command/sets"
	"github.com/bitloom/bitloom/internal/command/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
)

// The transcripts under test/ cover the replies. These tests cover what needs a small machine.

type fixture struct {
	*Engine
	session *command.Session
}

func newFixture() fixture {
	budget := memory.NewBudget(64 << 20)
	e := New(budget, slog.New(slog.DiscardHandler), "8.8.0")
	faulty := command.Family{Commands: []command.Command{{Name: "fault", Arity: 1, Run: func(*command.Call) error { panic("a bug") }}}}
	table := command.NewTable(e.Family(), strs.Family, bitmaps.Family, sets.Family, faulty)
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: budget})
	return fixture{e, command.NewSession(table, store, config.NewLive(config.Default()))}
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
	ballast := f.budget.NewBuffer()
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
	assert.Equal(t, "$-1\r\n", f.do("EVAL", "return redis.call('get', 'k')", "0"))
}

func TestCallingACommandAllocatesNothing(t *testing.T) {
	f := newFixture()
	allocations := func(calls string) float64 {
		commands := [][][]byte{words("EVAL", "for i = 1, "+calls+" do redis.call('getbit', 'k', i) end", "0")}
		return testing.AllocsPerRun(100, func() {
			f.session.Run(commands)
			f.session.Reply.Take()
		})
	}
	assert.InDelta(t, allocations("1"), allocations("50"), 1)
}
