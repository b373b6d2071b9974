package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// arrayMark is the field of a metatable that makes even an empty table an array.
const arrayMark = "__is_cjson_array"

var jsonEscapes = func() [256]string {
	escapes := [256]string{'"': `\"`, '\\': `\\`, '/': `\/`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`, 0x7f: `\u007f`}
	for b := range ' ' {
		if escapes[b] == "" {
			escapes[b] = fmt.Sprintf(`\u%04x`, b)
		}
	}
	return escapes
}()

type jsonEncoder struct {
	builder
	*jsonOptions
}

func (o *jsonOptions) encode(c Call) int {
	c.require(c.GetTop() == 1, 1, "expected 1 argument")
	e := jsonEncoder{builder{c: c}, o}
	e.reserve(usualEncoding)
	e.value(c.Get(1), 1)
	return c.ReturnString(e.String())
}

func (e *jsonEncoder) refuse(value lua.LValue, reason string) {
	e.c.Fail("Cannot serialise %s: %s", value.Type(), reason)
}

func (e *jsonEncoder) value(value lua.LValue, depth int) {
	e.c.Work(1)
	switch v := value.(type) {
	case lua.LString:
		e.addQuoted(string(v), &jsonEscapes)
	case lua.LNumber:
		e.number(v)
	case lua.LBool:
		e.add(v.String())
	case *lua.LTable:
		if depth > min(e.encodeDepth, maxDepth) {
			e.c.Fail("Cannot serialise, excessive nesting (%d)", depth)
		}
		if n, isArray := e.arrayLength(v); isArray {
			e.array(v, n, depth)
		} else {
			e.object(v, depth)
		}
	default:
		if value != lua.LNil && value != jsonNull {
			e.refuse(value, "type not supported")
		}
		e.add("null")
	}
}

func (e *jsonEncoder) number(x lua.LNumber) {
	switch name := nonFinite(float64(x)); {
	case name == "":
		e.add(formatNumber(float64(x), e.precision))
	case e.encodeInvalid == off:
		e.refuse(x, "must not be NaN or Inf")
	case e.encodeInvalid == asNull:
		e.add("null")
	case name == "-nan":
		e.add("nan")
	default:
		e.add(name)
	}
}

func (e *jsonEncoder) arrayLength(t *lua.LTable) (n int, isArray bool) {
	if lua.LVAsBool(e.c.GetMetaField(t, arrayMark)) {
		return length(t), true
	}
	if len(insideOf(t).strdict) > 0 {
		return 0, false
	}
	count, greatest := e.c.shape(t)
	sparse := e.sparseRatio > 0 && greatest > count*e.sparseRatio && greatest > e.sparseSafe
	if sparse && e.convertSparse == off {
		e.refuse(t, "excessively sparse array")
	}
	return greatest, greatest > 0 && !sparse
}

func (e *jsonEncoder) array(t *lua.LTable, n, depth int) {
	e.add("[")
	for i := range n {
		if i > 0 {
			e.add(",")
		}
		e.value(Element(t, i+1), depth+1)
	}
	e.add("]")
}

func (e *jsonEncoder) object(t *lua.LTable, depth int) {
	e.add("{")
	separator := ""
	for key, value := range e.c.Pairs(t) {
		e.add(separator)
		switch k := key.(type) {
		case lua.LString:
			e.addQuoted(string(k), &jsonEscapes)
		case lua.LNumber:
			e.add(`"`)
			e.number(k)
			e.add(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.add(":")
		e.value(value, depth+1)
		separator = ","
	}
	e.add("}")
}
