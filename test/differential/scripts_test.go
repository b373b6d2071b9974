//go:build redis || redisbloom

package differential

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestCommandsAgreeFromInsideScripts(t *testing.T) {
	play(t, 400, func(d *duel) {
		args := pick(d, stringCommand, counterCommand, watchableBitmapCommand)(d)
		if d.oneIn(4) {
			d.send(args...)
			return
		}
		source := fmt.Sprintf("redis.setresp(%d) return redis.%s(unpack(ARGV))", d.between(2, 3), pick(d, "call", "pcall"))
		d.send(join(command{pick(d, "EVAL", "EVAL", "EVAL", "EVAL_RO"), source, "0"}, d.garble(args))...)
	})
}

func TestPatternsAgree(t *testing.T) {
	items := strings.Fields("a b 1 . %a %d %s %W %. [ab] [^a] [a-c1] [%d-] []] ( ) () %1 %b() %f[%w] * + - ? * + ^ $ % [")
	const source = `local s, p, all = ARGV[1], ARGV[2], {}
		for a, b in s:gmatch(p) do all[#all + 1] = {a, b} end
		return {all, {s:find(p, ARGV[4])}, {s:match(p)}, {s:gsub(p, ARGV[3])}}`
	play(t, 600, func(d *duel) {
		subject := d.repeat(0, 10, func() string { return pick(d, "a", "a", "b", "1", " ", "(", ")", ".", "]", "\xe9") })
		pattern := d.repeat(0, 5, func() string { return pick(d, items...) })
		d.send("EVAL", source, "0", strings.Join(subject, ""), strings.Join(pattern, ""), pick(d, "", "x", "%0%0", "<%1>", "%2", "%%"), itoa(d.between(-4, 6)))
	})
}

func TestLuaNumbersAgree(t *testing.T) {
	const source = `local x, y = tonumber(ARGV[1]), ARGV[2] + 0 -- adding zero drops the sign of a zero, which gopher-lua may lose
		return {x, x .. '', tostring(x * y + 0), ('%.17g'):format(y ~= 0 and x % y or 0), ARGV[3]:format(x), redis.call('echo', x), cjson.encode(x),
			cmsgpack.pack(x), tostring(cmsgpack.unpack(cmsgpack.pack(x))), bit.bxor(x, y), struct.pack('>i3d', x, y)}`
	play(t, 400, func(d *duel) {
		number := func() string {
			return pick(d, itoa(d.between(-300, 300)), itoa(d.Int()>>d.IntN(62)*pick(d, 1, -1)),
				strconv.FormatFloat(d.NormFloat64(), 'f', d.between(1, 17), 64)+"e"+itoa(d.between(-12, 18)))
		}
		format := "%" + pick(d, "", "", "-", "0", "+") + pick(d, "", "3", "22") + pick(d, "", ".1", ".3", ".16") + pick(d, "d", "f", "g", "e", "s")
		d.send("EVAL", source, "0", number(), number(), format)
	})
}

// Random programs try the compiler, and the rewriting that comes before it.
func TestLuaProgramsAgree(t *testing.T) {
	play(t, 150, func(d *duel) {
		d.send("EVAL", `local t, log = {1, 2, 3, x = 4}, {}
			local function id(...) return ... end
			local turn = 1
			ARGV[1] = 5
			local function step() turn = turn % 3 + 1 return turn end
			local function run(a, b) local c = 3 `+d.luaBlock(3)+` return a, b, c end
			return {{run(1, 2)}, t, t.x, log, ARGV}`, "0")
	})
}

func (d *duel) luaBlock(depth int) string {
	return strings.Join(d.repeat(1, 4, func() string { return d.luaStatement(depth - 1) }), "\n")
}

func (d *duel) luaVariable() string {
	return pick(d, "a", "b", "c", "a", "b", "c", "t.x", "t[a % 3 + 1]", "t[turn]", "t[step()]", "ARGV[1]")
}

func (d *duel) luaStatement(depth int) string {
	name, e := pick(d, "a", "b", "c"), func() string { return d.luaNumber(2) }
	switch kind := d.IntN(13); {
	case depth == 0 || kind < 2:
		return d.luaVariable() + " = " + e() + ";"
	case kind == 2:
		return fmt.Sprintf("%s, %s = %s;", d.luaVariable(), d.luaVariable(), pick(d, e()+", "+e(), "id("+e()+", "+e()+")"))
	case kind == 3:
		return fmt.Sprintf("local %s = %s; log[#log + 1] = %[1]s;", name, e())
	case kind == 4:
		return fmt.Sprintf("if %s then %s elseif %s then else %s end", d.luaCondition(2), d.luaBlock(depth), d.luaCondition(1), d.luaBlock(depth))
	case kind == 5:
		return fmt.Sprintf("for i = 1, %s %% 3 do local %s = i %s if %s then break end end", e(), name, d.luaBlock(depth), d.luaCondition(1))
	case kind == 6:
		return fmt.Sprintf("for _, v in ipairs{%s, %s} do local %s = v %s end", e(), e(), name, d.luaBlock(depth))
	case kind == 7:
		return fmt.Sprintf("pcall(function(%s) %s error() end, %s);", name, d.luaBlock(depth), e())
	case kind == 8:
		return fmt.Sprintf("local f for i = 1, 2 do local %s = %s f = f or function() return %[1]s end if %[3]s then break end end log[#log + 1] = id(0, 0) + f();",
			name, e(), d.luaCondition(1))
	case kind == 9:
		return fmt.Sprintf("local n = 0 while (%s or n == 0) and n < 2 do n = n + 1 %s end", d.luaCondition(2), d.luaBlock(depth))
	case kind == 10:
		return fmt.Sprintf("local f while true do if a then local v = %s; f = function() return v end break end end log[#log + 1] = #{0, 0, 0, 0, 0} + f();", e())
	case kind == 11:
		return fmt.Sprintf("local v = %s; log[#log + 1] = tostring(v) .. tostring(%s);", d.luaCondition(2), d.luaCondition(2))
	}
	return fmt.Sprintf("local n = 0 repeat %s n = n + 1 local m = n until m > 1 or %s;", d.luaBlock(depth), d.luaCondition(1))
}

func (d *duel) luaNumber(depth int) string {
	if depth == 0 || d.oneIn(3) {
		return pick(d, d.luaVariable(), itoa(d.IntN(9)))
	}
	x, y := d.luaNumber(depth-1), d.luaNumber(depth-1)
	return pick(d, "("+x+" + "+y+") % 97", "("+x+" * "+y+") % 89", "#("+x+" .. "+y+")", "(id("+x+", "+y+"))", "({"+x+", "+y+"})[2]",
		"("+d.luaCondition(depth-1)+" and "+x+" or "+y+")", "math.max("+x+", -("+y+" + 1)) % 7")
}

func (d *duel) luaCondition(depth int) string {
	if depth == 0 || d.oneIn(3) {
		return pick(d, d.luaNumber(depth)+pick(d, " < ", " == ", " >= ", " ~= ")+d.luaNumber(0), pick(d, "nil", "true", "false", "a", "t.y", "id()  == nil"))
	}
	x, y := d.luaCondition(depth-1), d.luaCondition(depth-1)
	return pick(d, "("+x+" and "+y+")", "("+x+" or "+y+")", "not ("+x+")")
}
