package scripts

import (
	"bytes"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
)

// A replyReader turns the server's own reply into a script's value.
type replyReader struct {
	c    sandbox.Call
	rest []byte
}

func (r *replyReader) read() lua.LValue {
	c, end := r.c, bytes.IndexByte(r.rest, '\r')
	kind, line := r.rest[0], r.rest[1:end]
	r.rest = r.rest[end+len("\r\n"):]
	switch kind {
	case '+':
		return c.NewRecord("ok", lua.LString(line))
	case '-':
		return c.NewRecord("err", lua.LString(line))
	case '_':
		return lua.LNil
	case '#':
		return lua.LBool(line[0] == 't')
	case ',':
		x, _ := strconv.ParseFloat(view(line), 64)
		return c.NewRecord("double", lua.LNumber(x))
	}
	n, _ := resp.ParseInt(line)
	switch {
	case kind == ':':
		return sandbox.Number(float64(n))
	case n < 0:
		return lua.LFalse
	case kind == '$':
		return stringOf(c, r.bulk(n))
	case kind == '=':
		format, text, _ := bytes.Cut(r.bulk(n), []byte(":"))
		verbatim := c.NewRecord("string", stringOf(c, text))
		verbatim.RawSetString("format", lua.LString(format))
		return c.NewRecord("verbatim_string", verbatim)
	case kind == '%':
		return c.NewRecord("map", r.pairs(n, r.read))
	case kind == '~':
		return c.NewRecord("set", r.pairs(n, func() lua.LValue { return lua.LTrue }))
	}
	array := c.NewArray(int(n))
	for i := range int(n) {
		c.SetElement(array, i+1, r.read())
	}
	return array
}

func (r *replyReader) bulk(length int64) (text []byte) {
	text, r.rest = r.rest[:length], r.rest[int(length)+len("\r\n"):]
	return text
}

func (r *replyReader) pairs(n int64, value func() lua.LValue) *lua.LTable {
	t := r.c.CreateTable(0, 0)
	for range n {
		r.c.SetPair(t, r.read(), value())
	}
	return t
}
