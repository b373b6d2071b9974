package sandbox

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringLibrary = Library{
	"len":  func(c Call) int { return c.returnInt(len(c.String(1))) },
	"sub":  func(c Call) int { return c.Return(c.copyOf(substring(c.String(1), c.integer(2), c.integerOr(3, -1)))) },
	"byte": stringByte, "char": stringChar, "rep": stringRep, "format": stringFormat,
	"find": stringFind, "match": stringMatch, "gmatch": stringGmatch, "gfind": stringGmatch, "gsub": stringGsub,
	"lower":   mapBytes(func(s string, i int) byte { return swapCase(s[i], 'A') }),
	"upper":   mapBytes(func(s string, i int) byte { return swapCase(s[i], 'a') }),
	"reverse": mapBytes(func(s string, i int) byte { return s[len(s)-1-i] }),
	"dump":    func(c Call) int { return c.Fail("unable to dump given function") },
}

// fromStart converts a position that may count from the end.
func fromStart(position int, s string) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

func substring(s string, first, last int) string {
	first, last = max(fromStart(first, s), 1), min(fromStart(last, s), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

// copyOf returns a part of a string as a value that does not keep the whole alive.
func (c Call) copyOf(part string) lua.LValue {
	c.Reserve(len(part))
	return lua.LString(strings.Clone(part))
}

func stringByte(c Call) int {
	first := c.integerOr(2, 1)
	bytes := substring(c.String(1), first, c.integerOr(3, first))
	if len(bytes) > maxResults {
		c.Fail("stack overflow (string slice too long)")
	}
	for i := range len(bytes) {
		c.Push(smallNumbers[bytes[i]])
	}
	return len(bytes)
}

func stringChar(c Call) int {
	bytes := make([]byte, c.GetTop())
	for i := range bytes {
		code := c.integer(i + 1)
		c.require(code >= 0 && code <= math.MaxUint8, i+1, "invalid value")
		bytes[i] = byte(code)
	}
	return c.Return(lua.LString(bytes))
}

func stringRep(c Call) int {
	s, count := c.String(1), max(c.integer(2), 0)
	c.Reserve(int(min(float64(len(s))*float64(count), math.MaxInt/2)))
	return c.ReturnString(strings.Repeat(s, count))
}

// swapCase changes the case of a letter of the alphabet that starts with a.
func swapCase(b, a byte) byte {
	if b-a < 26 {
		return b ^ ('a' - 'A')
	}
	return b
}

func mapBytes(at func(s string, i int) byte) Func {
	return func(c Call) int {
		s, b := c.String(1), builder{c: c}
		b.reserve(len(s))
		for i := range len(s) {
			b.WriteByte(at(s, i))
		}
		return c.ReturnString(b.String())
	}
}
