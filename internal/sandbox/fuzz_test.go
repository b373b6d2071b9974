package sandbox

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
)

// A hastyHost ends a script that a few bytes of input have sent on a long errand.
type hastyHost struct{ host }

func (*hastyHost) Poll(elapsed time.Duration) error {
	if elapsed > 20*time.Millisecond {
		return errKilled
	}
	return nil
}

// checker returns a function that runs source on its arguments, and returns the result.
// The script may be refused or stopped. It fails by an error that starts with "wrong", or by a fault in Go.
func checker(f *testing.F, source string) func(*testing.T, ...string) lua.LValue {
	f.Helper()
	m := New(new(hastyHost), nil)
	program, err := m.Compile("check", `
		local function same(a, b, depth)
			if type(a) ~= 'table' or type(b) ~= 'table' then return a == b or a ~= a and b ~= b or depth >= 16 end
			for k, v in pairs(a) do if type(k) ~= 'table' and not same(v, b[k], depth + 1) then return false end end
			return true
		end
		local function check(a, b) if not (same(a, b, 0) and same(b, a, 0)) then error('wrong', 0) end end
		`+source, anyMemory)
	require.NoError(f, err)
	return func(t *testing.T, args ...string) (result lua.LValue) {
		t.Helper()
		failure := m.Run(func(c Call) {
			c.Push(program.Function)
			for _, arg := range args {
				c.ReturnString(arg)
			}
			c.Call(len(args), 1)
			result = c.Get(-1)
		})
		if failure != nil && failure.Stopped == nil {
			require.NotRegexp(t, `^(wrong$|runtime error|interface conversion)`, failure.Value.String())
		}
		return result
	}
}

// regularPattern is the part of Lua's patterns that a regular expression can stand for.
var (
	regularPattern = regexp.MustCompile(`^\^?((\w|\.|%[adlux]|\[\^?(\w|%[adlux]|a-c)+\])[-*+?]?)*\$?$`)
	classes        = strings.NewReplacer("%a", "[:alpha:]", "%d", "[:digit:]", "%l", "[:lower:]", "%u", "[:upper:]", "%x", "[:xdigit:]")
	patternItem    = regexp.MustCompile(`\[.*?\]|%.|-`)
)

func asRegexp(pattern string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + patternItem.ReplaceAllStringFunc(pattern, func(item string) string {
		if item == "-" {
			return "*?"
		}
		return "[" + classes.Replace(strings.Trim(item, "[]")) + "]"
	}))
}

func FuzzAPatternFindsWhatARegularExpressionDoes(f *testing.F) {
	f.Add("key 12=(a(b)) key", "^(%a+)%s()%d-=%b()%f[%s] %1$", "%2%%%0")
	f.Add("xaab12_c", "a-[^%da-c]?b+%d*.$", "")
	check := checker(f, `local subject, pattern, template = ...
		local from, to = subject:find(pattern)
		pcall(string.gsub, subject, pattern, template)
		check(subject:gsub(pattern, '%0'), subject)
		for _ in subject:gmatch(pattern) do end
		return from and from - 1 .. ' ' .. to or 'none'`)
	f.Fuzz(func(t *testing.T, subject, pattern, template string) {
		got := check(t, subject, pattern, template)
		if got != nil && regularPattern.MatchString(pattern) && utf8.RuneCountInString(subject) == len(subject) {
			want := "none"
			if at := asRegexp(pattern).FindStringIndex(subject); at != nil {
				want = strconv.Itoa(at[0]) + " " + strconv.Itoa(at[1])
			}
			require.Equal(t, want, got.String())
		}
	})
}

func FuzzJSONMeansWhatItDoesToGo(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, null, {}], "\u00e9\ud83d\ude00\n": "\/"}`)
	f.Add(`[0x10, nan, +1]`)
	check := checker(f, `local text, canonical = ...
		local value = cjson.decode(text)
		if canonical ~= '' then check(value, cjson.decode(canonical)) end
		local encoded = cjson.encode(value)
		value = cjson.decode(encoded)
		check(value, cjson.decode(cjson.encode(value)))
		return encoded`)
	f.Fuzz(func(t *testing.T, text string) {
		var value any
		var canonical []byte
		if utf8.ValidString(text) && json.Unmarshal([]byte(text), &value) == nil {
			canonical, _ = json.Marshal(value) // it has just been read
		}
		if encoded := check(t, text, string(canonical)); encoded != nil {
			require.True(t, json.Valid([]byte(encoded.String())), encoded)
		}
	})
}

func FuzzMessagePackAndStructsPackAsTheyUnpack(f *testing.F) {
	f.Add("\x83\xa1a\x93\x01\xd1\xff\x00\xcb\x40\x09\x21\xfb\x54\x44\x2d\x18\x02\xc3\xcd\x01\x00\xd9\x01x", ">!4bxHi3dc2s")
	f.Add("\x02abcdefghijklmnop\x00", "<Bc0 fI16")
	unpack := checker(f, `local value = cmsgpack.unpack(...)
		check(value, (cmsgpack.unpack(cmsgpack.pack(value))))`)
	unstruct := checker(f, `local data, format = ...
		local values = {struct.unpack(format, data)}
		if format:find('c0') then return end
		local packed = struct.pack(format, unpack(values))
		check(#packed + 1, values[#values])
		if not format:find('s') then check(#packed, struct.size(format)) end
		if not format:find('[lLT]') and not format:find('[iI]%d') then check(values, {struct.unpack(format, packed)}) end`)
	f.Fuzz(func(t *testing.T, data, format string) {
		unpack(t, data)
		unstruct(t, data, format)
	})
}

func FuzzAnyScriptLeavesTheMachineUsable(f *testing.F) {
	f.Add("local t = {1, 2, a = 'x', ...} for k, v in pairs(t) do t[k] = v .. #t % 2 end table.sort(t) return unpack(t, -1, 3)")
	f.Add("local function f(n) while n > 0 do n = n - 1 coroutine.yield(n) end end return pcall(coroutine.wrap(f), 2^3)")
	f.Add("repeat local s = ('%5.2f %q %-3s %x'):format(1, 'a', 'b', 7):rep(2):sub(-9):byte(1, 2) until s or not s")
	f.Add("for i = 1, 9, 2 do if i ~= 3 and i <= 5 then table.insert({}, i, bit.tohex(i, -2)) else break end end return select(-1, tonumber('7', 8))")
	m := New(new(hastyHost), nil)
	f.Fuzz(func(t *testing.T, source string) {
		program, err := m.Compile("test", source, anyMemory)
		if err != nil {
			require.Regexp(t, `^test:\d+: `, err.Error())
			return
		}
		if failure := m.Run(func(c Call) { c.Invoke(program.Function) }); failure != nil {
			require.NotRegexp(t, `^(runtime error|interface conversion)`, failure.Value.String())
		}
		requireUsable(t, m)
	})
}
