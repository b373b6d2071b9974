//go:build redis || redisbloom

package differential

import (
	"fmt"
	"strings"
	"testing"
)

// The order of pairs is open, and so is the border that # picks, so the script checks those itself.
func TestSparseTablesAgree(t *testing.T) {
	const prelude = `local t, log, class, behind = {}, {}, {}, {}
		local function whole(t)
			local n = 0
			for k in pairs(t) do n = n + 1 end
			for i = 1, n do if rawget(t, i) == nil then return false end end
			return true
		end
		local function show(t)
			local keys, n = {}, #t
			assert((n == 0 or rawget(t, n) ~= nil) and rawget(t, n + 1) == nil, 'no border')
			for k, v in pairs(t) do
				assert(t[k] == v and rawget(t, k) == v)
				keys[#keys + 1] = k .. '=' .. tostring(v)
			end
			table.sort(keys)
			for i in ipairs(t) do n = i end
			log[#log + 1] = {redis.sha1hex(table.concat(keys, ' ')), #keys, table.maxn(t), t[1] and rawget(t, 1) and n, whole(t) and #t}
		end
		`
	play(t, 60, func(d *duel) {
		steps := d.repeat(5, 25, d.luaTableStep)
		d.send("EVAL", prelude+strings.Join(steps, " show(t)\n")+" show(t) show(behind) return log", "0")
	})
}

func (d *duel) luaTableStep() string {
	key := func() string {
		return itoa(pick(d, d.between(-1, 70), d.between(1, 300), d.between(1, 300), d.between(20_818, 20_822), d.between(65_533, 65_538)))
	}
	value, a, b := pick(d, itoa(d.IntN(100)), itoa(d.IntN(100)), "false", "nil"), key(), key()
	return pick(d,
		fmt.Sprintf("t[%s] = %s", a, value),
		fmt.Sprintf("do local k = %s t[k], t[k + 500] = %s, 7 end", a, value),
		fmt.Sprintf("rawset(t, %s, %s)", a, value),
		fmt.Sprintf("for i = %d, %d, -1 do t[i] = i end", d.between(1, 300), pick(d, 1, 1, d.between(1, 200))),
		fmt.Sprintf("for i = %s, %[1]s + 200, %d do t[i] = %s end", a, d.between(1, 50), value),
		"t = {} for i = 1, 210 do t[i * 97 % 211] = i end",
		fmt.Sprintf("t = {[%s] = %s, [%s + 0] = 2, [%[1]s + 1] = 3, %[4]s}", a, value, b, pick(d, "", "4, 5", "('x'):rep(60):byte(1, -1)")),
		fmt.Sprintf("t = {[%s + 0] = behind.nothing, name = behind.nothing, [%s + 0] = %s}", a, b, value),
		fmt.Sprintf("t = cmsgpack.unpack(cmsgpack.pack{[%s] = 1, [%s] = 2})", a, b),
		fmt.Sprintf("t = {} table.insert(t, %s + 2, 9)", a),
		fmt.Sprintf("for k in pairs(t) do if k %% %d == 0 then t[k] = nil else t[k] = k end local _ = #t end", d.between(1, 4)),
		"for k, v in pairs(t) do t[k] = nil if k % 50 == 0 then rawset(t, k, v) end end",
		"if whole(t) then table.insert(t, 1, 8) table.insert(t, 9) table.remove(t, 2) log[#log + 1] = {unpack(t)} end",
		"if whole(t) then for i = 1, #t do t[i] = t[i] or 0 end table.sort(t) log[#log + 1] = table.concat(t, ',') end",
		fmt.Sprintf("log[#log + 1] = {t[%s] or 'none', t.name or 'none', select('#', unpack(t, %s, %[2]s + 3)), getmetatable(t) == class, getmetatable(t) == nil}", a, b),
		"setmetatable(t, "+pick(d, "class", "class", "nil")+")",
		"class.__index = "+pick(d, "nil", "behind", "function(_, k) return k end"),
		"class['__new' .. 'index'] = "+pick(d, "nil", "behind", "function(t, k, v) rawset(t, k, v and 1) end"),
		"rawset(class, '__eq', function() return true end) class.__call = function() return 5 end "+
			"log[#log + 1] = {t == setmetatable({}, class), (pcall(t))} for k in pairs(class) do assert(type(k) == 'string') end",
	)
}
