package sandbox

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func baseLibrary(m *Machine) Library {
	nextPair, nextElement := m.function("next", next), m.function("ipairs", nextElement)
	return Library{
		"_VERSION": lua.LString(lua.LuaVersion),
		"assert":   assertTrue, "pcall": pcall, "xpcall": xpcall,
		"error":  func(c Call) int { return c.raise(c.Get(1), c.integerOr(2, 1)) },
		"next":   nextPair,
		"pairs":  func(c Call) int { c.readable(); return c.Return(nextPair, c.Get(1), lua.LNil) },
		"ipairs": func(c Call) int { c.readable(); return c.Return(nextElement, c.Get(1), Number(0)) },
		"select": selectArguments, "unpack": unpack, "tonumber": toNumber, "tostring": toString,
		"type":     func(c Call) int { return c.Return(typeNames[c.Any(1).Type()]) },
		"rawequal": func(c Call) int { return c.Return(lua.LBool(c.Any(1) == c.Any(2))) },
		"rawget":   func(c Call) int { return c.Return(rawGet(c.readable(), c.Any(2))) },
		"rawset":   func(c Call) int { c.rawSet(c.writable(), c.Any(2), c.Any(3)); return c.Return(c.Get(1)) },

		"getmetatable": func(c Call) int { return c.Return(m.beneathOverlay(c.GetMetatable(c.Any(1)))) },
		"setmetatable": setMetatable,
		"load":         load,
		"loadstring":   func(c Call) int { return loadString(c, c.String(1), c.stringOr(2, c.String(1))) },

		"collectgarbage": collectGarbage,
		"gcinfo":         func(c Call) int { return c.returnInt(int(heapInUse() >> 10)) },
	}
}

var typeNames = func() (names [lua.LTChannel]lua.LValue) {
	for kind := range lua.LTChannel {
		names[kind] = lua.LString(kind.String())
	}
	return names
}()

func assertTrue(c Call) int {
	if lua.LVIsFalse(c.Any(1)) {
		c.raise(lua.LString(c.stringOr(2, "assertion failed!")), 1)
	}
	return c.GetTop()
}

func next(c Call) int {
	t := c.readable()
	if key, value, _ := c.pairFrom(t, c.placeAfter(t, c.Get(2))); key != lua.LNil {
		return c.Return(key, value)
	}
	return c.Return(lua.LNil)
}

func nextElement(c Call) int {
	i := c.integer(2) + 1
	if value := Element(c.readable(), i); value != lua.LNil {
		return c.Return(Number(float64(i)), value)
	}
	return 0
}

func selectArguments(c Call) int {
	count := c.GetTop() - 1
	if c.Get(1) == lua.LString("#") {
		return c.returnInt(count)
	}
	first := c.integer(1)
	if first < 0 {
		first += count + 1
	}
	c.require(first > 0, 1, "index out of range")
	return max(count-first+1, 0)
}

func unpack(c Call) int {
	t := c.readable()
	first, last := c.integerOr(2, 1), c.integerOr(3, length(t))
	if last-first+1+c.GetTop() > maxResults {
		c.Fail("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		c.Push(Element(t, i))
	}
	return max(last-first+1, 0)
}

func toNumber(c Call) int {
	if base := c.integerOr(2, 10); base != 10 {
		text := strings.Trim(c.String(1), whitespace)
		c.require(base >= 2 && base <= 36, 2, "base out of range")
		digits, negative := strings.CutPrefix(text, "-")
		if base == 16 {
			digits = strings.TrimPrefix(strings.TrimPrefix(digits, "0x"), "0X")
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil || n > 0 { // C's strtoul saturates and wraps
			if negative {
				n = -n
			}
			return c.ReturnNumber(float64(n))
		}
	} else if x, ok := AsNumber(c.Any(1)); ok {
		return c.ReturnNumber(x)
	}
	return c.Return(lua.LNil)
}

func toString(c Call) int {
	value := c.Any(1)
	if text, ok := AsString(value); ok {
		return c.ReturnString(text)
	}
	if method := c.GetMetaField(value, "__tostring"); method != lua.LNil {
		return c.Return(c.Invoke(method, value))
	}
	return c.ReturnString(value.String())
}

func setMetatable(c Call) int {
	t, metatable := c.writable(), c.Get(2)
	c.require(c.GetTop() > 1 && (metatable == lua.LNil || metatable.Type() == lua.LTTable), 2, "nil or table expected")
	if c.GetMetaField(t, "__metatable") != lua.LNil {
		c.Fail("cannot change a protected metatable")
	}
	if c.m.isSparse(t) {
		metatable = c.m.overlayFor(metatable)
	}
	t.Metatable = metatable
	return c.Return(t)
}

func load(c Call) int {
	reader, source := argument[*lua.LFunction](c, 1, "function"), builder{c: c}
	for {
		piece, _ := AsString(c.Invoke(reader))
		if piece == "" {
			return loadString(c, source.String(), c.stringOr(2, "=(load)"))
		}
		source.add(piece)
	}
}

func loadString(c Call, source, name string) int {
	const maxName = 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		name = name[1:min(len(name), maxName)]
	} else if line, _, _ := strings.Cut(name[:min(len(name), maxName)], "\n"); line != name {
		name = `[string "` + line + `..."]`
	} else {
		name = `[string "` + name + `"]`
	}
	program, err := c.m.Compile(name, source, c.m.Spend)
	if c.check(c.m.stopped); err != nil {
		return c.Return(lua.LNil, lua.LString(err.Error()))
	}
	return c.Return(program.Function)
}

// collectGarbage does not collect, because the heap is the whole server's.
func collectGarbage(c Call) int {
	if c.stringOr(1, "") == "count" {
		return c.ReturnNumber(float64(heapInUse()) / 1024)
	}
	return c.returnInt(0)
}
