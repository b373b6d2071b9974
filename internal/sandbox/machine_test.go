package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The transcripts under test/ compare the language with Redis's. These tests cover the limits.
// They weigh the whole heap, so none is parallel.

var (
	errMemory = errors.New("out of memory")
	errKilled = errors.New("killed")
)

// A host gives a script 16 MiB unless it is generous. An impatient one kills it at the first poll.
type host struct{ generous, impatient bool }

func (h *host) Poll(time.Duration) error {
	if h.impatient {
		return errKilled
	}
	return nil
}

func (h *host) Afford(growth, more int64, _ bool) error {
	growth += more
	if growth > 16<<20 && !h.generous {
		return errMemory
	}
	return nil
}

func anyMemory(int) error { return nil }

// run returns the text of the script's result or error, and why it was stopped.
func run(t *testing.T, m *Machine, source string) (text string, stopped error) {
	t.Helper()
	program, err := m.Compile("test", source, anyMemory)
	require.NoError(t, err, source)
	if failure := m.Run(func(c Call) { text = c.Invoke(program.Function).String() }); failure != nil {
		return failure.Value.String(), failure.Stopped
	}
	return text, nil
}

func requireUsable(t *testing.T, m *Machine) {
	t.Helper()
	text, _ := run(t, m, "return select(2, pcall(coroutine.wrap(function() return 'well' end)))")
	require.Equal(t, "well", text)
}

func TestUnboundedAllocationEndsTheScript(t *testing.T) {
	const big = "local s, t = ('x'):rep(1e6), {} "
	m := New(new(host), nil)
	for _, source := range []string{
		"return ('x'):rep(1e12)",
		"return ('xx'):rep(2^62)",
		"local s = 'x' while true do s = s .. s end",
		"local s = 'x' while true do pcall(function() s = s .. s end) end",
		"local t = {} for i = 1, 1e12 do t[i] = i end",
		"local t while true do t = {t} end",
		"local t while true do t = {t, [65000] = 1} end",
		"local f while true do local g = f f = function() return g end end",
		"local t = {} while true do t[#t + 1] = coroutine.wrap(function() coroutine.yield() end) t[#t]() end",
		"local function f(...) local t while true do t = {t, ...} end end f(('x'):rep(7000):byte(1, -1))",
		big + "return s" + strings.Repeat(" .. s", 100),
		big + "for i = 1, 1e4 do t[i] = s end return table.concat(t)",
		big + "for i = 1, 1e4 do t[i] = s end return cjson.encode(t)",
		big + "for i = 1, 1e4 do t[i] = s end return cmsgpack.pack(t)",
		big + "for i = 1, 7e3 do t[i] = s end return struct.pack(('s'):rep(7e3), unpack(t))",
		big + "for i = 1, 7e3 do t[i] = s end return (('%s'):rep(7e3)):format(unpack(t))",
		big + "for i = 1, 1e9 do t[i] = s:upper() end",
		big + "return s:gsub('.', s)",
		big + "return load(function() return s end)",
		"return cjson.decode('[' .. ('{},'):rep(2e6) .. '1]')",
		`return cmsgpack.unpack('\221\0\1\0\0' .. ('\129\205\255\0\1'):rep(65536))`,
		"cjson.encode_sparse_array(false, 0) return cjson.encode{[2^50] = 1}",
	} {
		runtime.GC()
		_, stopped := run(t, m, source)
		require.ErrorIs(t, stopped, errMemory, source)
		requireUsable(t, m)
	}
}

func TestGarbageDoesNotCountAgainstAScript(t *testing.T) {
	text, stopped := run(t, New(new(host), nil), "local s for i = 1, 100 do s = ('x'):rep(1e6) end return #s")
	require.NoError(t, stopped)
	assert.Equal(t, "1000000", text)
}

func TestWhatAScriptHeldIsFreedWhenItEnds(t *testing.T) {
	m := New(new(host), nil)
	runtime.GC()
	before := heapInUse()
	_, stopped := run(t, m, "local t = {} local function grow() t[#t + 1] = ('x'):rep(1e6) end while true do grow() end")
	require.ErrorIs(t, stopped, errMemory)
	runtime.GC()
	assert.Less(t, heapInUse()-before, int64(4<<20))
	requireUsable(t, m)
}

func TestAScriptDoesNotInheritTheRoomOfTheLastOnesGarbage(t *testing.T) {
	m := New(new(host), nil)
	runtime.GC()
	before := heapInUse()
	for range 5 {
		_, stopped := run(t, m, "local t = {} while true do t[#t + 1] = ('x'):rep(1e5) end")
		require.ErrorIs(t, stopped, errMemory)
		assert.Less(t, heapInUse()-before, int64(24<<20))
	}
}

func TestAScriptDoesNotInheritTheLastOnesStack(t *testing.T) {
	m := New(new(host), nil)
	runtime.GC()
	before := heapInUse()
	for range 4 {
		_, stopped := run(t, m, "local function f(n) if n > 0 then string.gsub('x', '.', function() f(n - 1) end) else pcall(f, 300) end end f(300)")
		require.ErrorIs(t, stopped, errMemory)
		assert.Less(t, m.baseline-before, int64(12<<20))
	}
}

func TestAConstructorStoresExactlyItsFields(t *testing.T) {
	m := New(&host{generous: true}, nil)
	for _, elements := range []int{0, 1, 49, 50, 100, 25_551} {
		for rest, more := range map[string]int{"": 0, "x = two()": 0, "x = ...": 0, "x = 1": 0, "two()": 2, "x = 1, (two())": 1, "x = 1, two()": 2} {
			text, _ := run(t, m, "local function two() return 1, 1 end local t = {"+strings.Repeat("1, ", elements)+rest+"} "+
				"local sum = 0 for _, v in ipairs(t) do sum = sum + v end return sum .. ' ' .. table.maxn(t)")
			assert.Equal(t, fmt.Sprint(elements+more, elements+more), text, "%d and %s", elements, rest)
		}
	}
}

func TestAnAssignmentFindsItsPlaceBeforeItsValue(t *testing.T) {
	m := New(new(host), nil)
	const counter = "local t, n = {}, 1 local function step() n = n + 1 return n end "
	for source, want := range map[string]string{
		"t[step()] = step() return t[2]":                           "3",
		"t[n + 0] = step() return t[1]":                            "2",
		"t[n] = step() return t[2]":                                "2", // but a register is read late
		"local function set() t[n] = step() end set() return t[1]": "2",
	} {
		text, _ := run(t, m, counter+source)
		assert.Equal(t, want, text, source)
	}
}

func TestUnboundedRecursionIsAnError(t *testing.T) {
	m := New(&host{generous: true}, nil)
	for source, want := range map[string]string{
		"local function f() return 1 + f() end f()":                                              "stack overflow",
		"local function f() assert(pcall(f)) end f()":                                            "C stack overflow",
		"local function f() coroutine.wrap(f)() end f()":                                         "C stack overflow",
		"return setmetatable({}, {__index = function(t, k) return t[k] + 1 end}).x":              "stack overflow",
		"return cjson.decode_max_depth(1e9) and cjson.decode(('['):rep(1e6))":                    "too many nested",
		"local t = {} t[1] = t cjson.encode_max_depth(1e9) return cjson.encode(t)":               "excessive nesting",
		`return cmsgpack.unpack(('\145'):rep(1e6))`:                                              "nested too deeply",
		"return ('a'):rep(1e5):find(('a?'):rep(1e5))":                                            "pattern too complex",
		"local function f(n) if n == 0 then error('deep', 2) end return f(n - 1) end f(2000000)": "deep",
	} {
		text, stopped := run(t, m, source)
		require.NoError(t, stopped, source)
		assert.Contains(t, text, want, source)
		requireUsable(t, m)
	}
}

func TestNothingSwallowsAKill(t *testing.T) {
	h := new(host)
	m := New(h, nil)
	for _, source := range []string{
		"while true do end",
		"local function f() return f() end f()",
		"while true do pcall(function() while true do end end) end",
		"local function f() while true do end end while true do xpcall(f, f) end",
		"return pcall(function() while true do end end)",
		"while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
		"return ('a'):rep(200):find(('a*'):rep(50) .. 'b')",
		"table.insert({}, -2^50, 1)",
		"return load(math.random)",
		"local t = {} for i = 1, 100 do t[i] = t end return cmsgpack.pack(t)",
	} {
		h.impatient = true
		_, stopped := run(t, m, source)
		require.ErrorIs(t, stopped, errKilled, source)
		h.impatient = false
		requireUsable(t, m)
	}
}

func TestSuspendedCoroutinesEndWithTheScript(t *testing.T) {
	m, before := New(new(host), nil), runtime.NumGoroutine()
	_, stopped := run(t, m, "for i = 1, 20 do coroutine.wrap(function() while true do pcall(coroutine.yield) end end)() end")
	require.NoError(t, stopped)
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
	requireUsable(t, m)
}

func TestSourceThatWouldOverwhelmTheCompilerIsRefused(t *testing.T) {
	m := New(new(host), nil)
	for source, want := range map[string]string{
		"return " + strings.Repeat("(", 1e6):                              "more than 100000 tokens",
		"return " + strings.Repeat("not ", 5000) + "1":                    "too many syntax levels",
		"return 1" + strings.Repeat("+1", 5000):                           "too many syntax levels",
		"return " + strings.Repeat("{", 5000) + strings.Repeat("}", 5000): "too many syntax levels",
		strings.Repeat("do ", 5000) + strings.Repeat("end ", 5000):        "too many syntax levels",
		strings.Repeat("local a ", 300):                                   "too many local variables",
		"\nreturn +":                                                      "test:2: syntax error near '+'",
		"return 'a":                                                       "test:1: unterminated string near '<eof>'",
	} {
		_, err := m.Compile("test", source, anyMemory)
		assert.ErrorContains(t, err, want, "%.40s", source)
	}
}

func TestAScriptLeavesNothingForTheNext(t *testing.T) {
	m := New(new(host), nil)
	// This tries to mark every table that can be reached, and then counts the marks.
	const vandal = `local seen, marks = {}, 0
		local function visit(t)
			if type(t) ~= 'table' then t = getmetatable(t) end
			if not t or seen[t] then return end
			seen[t] = true
			for _, v in pairs(t) do visit(v) end
			visit(getmetatable(t))
			pcall(function() t.mark = 1 end)
			pcall(rawset, t, 'mark', 1)
			pcall(table.insert, t, 1)
			pcall(setmetatable, t, {__index = {mark = 1}})
			pcall(function() setmetatable({}, {__newindex = t}).mark = 1 end)
			if select(2, pcall(function() return t.mark end)) == 1 or #t > 0 then marks = marks + 1 end
		end
		visit(_G) visit('')
		cjson.encode_number_precision(1)
		return marks .. ' ' .. tostring(seen[string])`
	text, _ := run(t, m, vandal)
	assert.Equal(t, "0 true", text)
	text, _ = run(t, m, "return cjson.encode(1.25)")
	assert.Equal(t, "1.25", text)
	for _, name := range []string{"io", "debug", "package", "require", "dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy"} {
		text, _ = run(t, m, "return "+name)
		assert.Contains(t, text, "nonexistent global variable '"+name+"'")
	}
}
