package sandbox

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALargeIndexTakesNoRoomForThoseBelowIt(t *testing.T) {
	m := New(&host{generous: true}, nil)
	for _, build := range []string{
		"d = {} d[20820] = 1",
		"d = {1, 2} d[k], d[k - 99] = 1, 1",
		"d = {} d[60000] = nil d[k] = 1",
		"d = {[20820] = 1}",
		"d = {1, [k] = 1, unpack{2, 3}}",
		"d = rawset({}, k, 1)",
		"d = {} table.insert(d, k, 1)",
		"d = setmetatable({}, class) d[k] = 1",
		"d = {} setmetatable({}, {__newindex = d})[k] = 1",
		`d = cmsgpack.unpack('\129\205\81\84\1')`,
		`d = {} for key, v in pairs(cjson.decode('{"20820":1}')) do d[tonumber(key)] = v end`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		text, _ := run(t, m, "local k, class, sum, d = 20820, {__index = function() return 0 end}, 0 "+
			"for i = 1, 500 do "+build+" sum = sum + d[k] end return sum")
		runtime.ReadMemStats(&after)
		assert.Equal(t, "500", text, build)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(500*8<<10), build)
	}
}

func TestATableWithoutHolesIsAnArrayHoweverItWasFilled(t *testing.T) {
	m := New(&host{generous: true}, nil)
	for _, fill := range []string{
		"for i = 1008, 1, -1 do t[i] = i end",
		"for i = 1, 1008 do local k = i * 577 % 1009 t[k] = k end",
		"for i = 500, 1008 do t[i] = i end for i = 1, 499 do t[#t + 1] = i end",
	} {
		text, stopped := run(t, m, "local t, n = {}, 0 "+fill+" for k, v in pairs(t) do n = n + 1 assert(k == n and v == n) end "+
			"return n .. ' ' .. #t .. ' ' .. select('#', unpack(t)) .. ' ' .. tostring(getmetatable(t))")
		require.NoError(t, stopped)
		assert.Equal(t, "1008 1008 1008 nil", text, fill)
	}
}

func TestPowersAreExactWhetherOrNotTheyAreConstant(t *testing.T) {
	text, _ := run(t, New(new(host), nil), "local x = 100 return table.concat({math.floor(8^(1/3)), math.ceil(100^1.5), "+
		"math.ceil(x^1.5), math.ceil('100'^1.5), math.ceil(math.pow(x, 1.5)), 2^1e9, -2^2, setmetatable({}, {__pow = function() return 7 end})^2}, ' ')")
	assert.Equal(t, "2 1000 1000 1000 1000 inf -4 7", text)
}
