package scripts

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/persist/rdb"
)

func libraryOf(name, body string) string {
	return "#!lua name=" + name + "\nlocal kept\nredis.register_function('" + name + "', function(keys, args) " + body + " end)"
}

func TestLibrariesCountAsDataUntilTheyAreDeleted(t *testing.T) {
	f := newFixture()
	f.do("FUNCTION", "LOAD", libraryOf("a", ""))
	one := f.budget.Data()
	assert.Positive(t, one)
	f.do("FUNCTION", "LOAD", "REPLACE", libraryOf("a", ""))
	f.do("FUNCTION", "RESTORE", string(rdb.LibrariesPayload([]string{libraryOf("a", ""), libraryOf("b", "")})), "REPLACE")
	assert.Equal(t, 2*one, f.budget.Data())
	f.do("FUNCTION", "DELETE", "a")
	assert.Equal(t, one, f.budget.Data())
	f.do("FUNCTION", "FLUSH")
	assert.Zero(t, f.budget.Used())
}

func TestALibraryCountsWhatItsVariablesHoldOnceItHasLoaded(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, code := range []string{
		"kept[i] = {id = i}", "kept[i] = {} kept[i].id = i", "kept[i] = {} kept[i][1] = i", "kept = {kept}", "kept['k' .. i] = i .. ''",
		"kept[i] = ('x'):rep(1000)", "kept[i] = ('x'):rep(1000):sub(1, 2)", "kept[i] = function() return i end", "kept[-i] = kept",
		"kept[i] = ('x'):rep(1000):match('x')",
	} {
		f := newFixture()
		f.do("FUNCTION", "LOAD", libraryOf("warm", ""))
		before := heap()
		assert.Equal(t, "$1\r\na\r\n", f.do("FUNCTION", "LOAD", libraryOf("a", "return kept")+" kept = {} for i = 1, 2000 do "+code+" end"))
		held := heap() - before
		runtime.KeepAlive(f)
		assert.GreaterOrEqual(t, f.budget.Data(), held, code)
		assert.Less(t, f.budget.Data(), 10*held, code)
	}
}

func TestALibraryMayNotLoadForEverOrTakeAllMemory(t *testing.T) {
	f := newFixture()
	assert.Contains(t, f.do("FUNCTION", "LOAD", "#!lua name=a\nwhile true do end"), "FUNCTION LOAD timeout")
	assert.Contains(t, f.do("FUNCTION", "LOAD", "#!lua name=a\nlocal s = ('x'):rep(1e9)"), errMemory)
	assert.Equal(t, "$1\r\na\r\n", f.do("FUNCTION", "LOAD", libraryOf("a", "return math.abs(-1)")))
	assert.Equal(t, ":1\r\n", f.do("FCALL", "a", "0"))
}

func TestACoroutineThatALibraryKeepsIsDeadInTheNextCall(t *testing.T) {
	f := newFixture()
	f.do("FUNCTION", "LOAD", libraryOf("a", "kept = kept or coroutine.create(function() coroutine.yield(1) end) return (select(2, coroutine.resume(kept)))"))
	assert.Equal(t, ":1\r\n", f.do("FCALL", "a", "0"))
	assert.Contains(t, f.do("FCALL", "a", "0"), "cannot resume dead coroutine")
}

func FuzzALibraryIsRestoredWholeOrNotAtAll(fuzz *testing.F) {
	payload := rdb.LibrariesPayload([]string{libraryOf("a", "return 1"), libraryOf("b", "")})
	const footer = "\x0a\x00\x00\x00\x00\x00\x00\x00\x00\x00" // with no checksum
	fuzz.Add(string(payload[:len(payload)-len(footer)]))
	fuzz.Add("\xf5\x0d#!lua name=a\n")
	f := newFixture()
	fuzz.Fuzz(func(t *testing.T, body string) {
		f.do("FUNCTION", "FLUSH")
		if f.do("FUNCTION", "RESTORE", body+footer) != "+OK\r\n" {
			assert.Zero(t, f.budget.Used())
			return
		}
		listed, dumped := f.do("FUNCTION", "LIST", "WITHCODE"), f.do("FUNCTION", "DUMP")
		_, dumped, _ = strings.Cut(strings.TrimSuffix(dumped, "\r\n"), "\r\n")
		assert.Equal(t, "+OK\r\n", f.do("FUNCTION", "RESTORE", dumped, "FLUSH"))
		assert.Equal(t, listed, f.do("FUNCTION", "LIST", "WITHCODE"))
	})
}
