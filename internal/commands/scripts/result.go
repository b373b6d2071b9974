package scripts

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
)

// maxResultDepth ends a table that contains itself.
const maxResultDepth = 1000

// A resultWriter turns a script's value into the client's reply.
type resultWriter struct {
	c sandbox.Call
	*resp.Writer
	// booleans is set if the script has chosen RESP3, where false is not null.
	booleans bool
}

func (w resultWriter) write(value lua.LValue, depth int) {
	w.c.Work(1)
	switch v := value.(type) {
	case lua.LString:
		w.bulk(string(v))
	case lua.LNumber:
		w.Int64(sandbox.Truncate(float64(v)))
	case lua.LBool:
		switch {
		case w.booleans:
			w.Bool(bool(v))
		case bool(v):
			w.Int(1)
		default:
			w.Null()
		}
	case *lua.LTable:
		if depth == maxResultDepth {
			w.Error("ERR reached lua stack limit")
		} else if !w.scalar(v) {
			w.aggregate(v, depth+1)
		}
	default:
		w.Null()
	}
}

func (w resultWriter) bulk(text string) {
	w.c.Reserve(len(text))
	w.Bulk(bytesOf(text))
}

// scalar writes a table that stands for one value, and reports whether it does.
func (w resultWriter) scalar(t *lua.LTable) bool {
	if text, ok := t.RawGetString("err").(lua.LString); ok {
		w.Error(strings.TrimRight(clip(string(text)), "\r\n"))
	} else if text, ok := t.RawGetString("ok").(lua.LString); ok {
		w.Status(clip(string(text)))
	} else if x, ok := t.RawGetString("double").(lua.LNumber); ok {
		w.Double(float64(x))
	} else if digits, ok := t.RawGetString("big_number").(lua.LString); ok {
		w.bigNumber(strings.NewReplacer("\r", " ", "\n", " ").Replace(clip(string(digits))))
	} else if verbatim, ok := t.RawGetString("verbatim_string").(*lua.LTable); ok {
		return w.verbatim(verbatim)
	} else {
		return false
	}
	return true
}

func (w resultWriter) bigNumber(digits string) {
	if w.RESP3 {
		w.Raw("(" + digits + "\r\n")
	} else {
		w.bulk(digits)
	}
}

func (w resultWriter) verbatim(t *lua.LTable) bool {
	format, hasFormat := t.RawGetString("format").(lua.LString)
	text, hasText := t.RawGetString("string").(lua.LString)
	switch {
	case !hasFormat || !hasText:
		return false
	case w.RESP3:
		w.c.Reserve(3 * len(text))
		label := (clip(string(format)) + "   ")[:3] + ":"
		w.Raw("=" + strconv.Itoa(len(label)+len(text)) + "\r\n" + label + string(text) + "\r\n")
	default:
		w.bulk(string(text))
	}
	return true
}

func (w resultWriter) aggregate(t *lua.LTable, depth int) {
	if pairs, ok := t.RawGetString("map").(*lua.LTable); ok {
		w.Map(w.count(pairs))
		for key, value := range w.c.Pairs(pairs) {
			w.write(key, depth)
			w.write(value, depth)
		}
	} else if members, ok := t.RawGetString("set").(*lua.LTable); ok {
		w.Set(w.count(members))
		for member := range w.c.Pairs(members) {
			w.write(member, depth)
		}
	} else {
		n := 0
		for sandbox.Element(t, n+1) != lua.LNil {
			n++
		}
		w.Array(n)
		for i := range n {
			w.write(sandbox.Element(t, i+1), depth)
		}
	}
}

func (w resultWriter) count(t *lua.LTable) (n int) {
	for range w.c.Pairs(t) {
		n++
	}
	return n
}
