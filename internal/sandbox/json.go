package sandbox

import (
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// jsonNull is cjson.null.
var jsonNull = &lua.LUserData{Metatable: lua.LNil}

// jsonOptions are cjson's settings. Each script starts from the defaults.
type jsonOptions struct {
	encodeDepth, decodeDepth, precision int
	sparseRatio, sparseSafe             int
	// These are indexes into switchWords.
	convertSparse, encodeInvalid, decodeInvalid, markArrays, keepBuffer int
}

const (
	off = iota
	on
	asNull
)

var (
	switchWords = []string{"off", "on", "null"}
	defaultJSON = jsonOptions{
		encodeDepth: 1000, decodeDepth: 1000, precision: precision, sparseRatio: 2, sparseSafe: 10, decodeInvalid: on, keepBuffer: on,
	}
)

func (o *jsonOptions) library(m *Machine) Library {
	return Library{
		"_NAME": lua.LString("cjson"), "_VERSION": lua.LString("2.1.0"), "null": jsonNull,
		"encode": o.encode, "decode": o.decode,
		"new": func(c Call) int { return c.Return(m.table(new(defaultJSON).library(m))) },

		"encode_max_depth":           func(c Call) int { return setInteger(c, 1, &o.encodeDepth, 1, math.MaxInt32) },
		"decode_max_depth":           func(c Call) int { return setInteger(c, 1, &o.decodeDepth, 1, math.MaxInt32) },
		"encode_number_precision":    func(c Call) int { return setInteger(c, 1, &o.precision, 1, precision) },
		"encode_invalid_numbers":     func(c Call) int { return setSwitch(c, &o.encodeInvalid, asNull) },
		"decode_invalid_numbers":     func(c Call) int { return setSwitch(c, &o.decodeInvalid, on) },
		"decode_array_with_array_mt": func(c Call) int { return setSwitch(c, &o.markArrays, on) },
		"encode_keep_buffer":         func(c Call) int { return setSwitch(c, &o.keepBuffer, on) },
		"encode_sparse_array": func(c Call) int {
			c.SetTop(3)
			return setSwitch(c, &o.convertSparse, on) +
				setInteger(c, 2, &o.sparseRatio, 0, math.MaxInt32) + setInteger(c, 3, &o.sparseSafe, 0, math.MaxInt32)
		},
	}
}

func setInteger(c Call, n int, option *int, least, most int) int {
	value := c.integerOr(n, *option)
	c.require(value >= least && value <= most, 1, fmt.Sprintf("expected integer between %d and %d", least, most))
	*option = value
	return c.returnInt(value)
}

func setSwitch(c Call, option *int, most int) int {
	switch c.Get(1) {
	case lua.LNil:
	case lua.LTrue:
		*option = on
	case lua.LFalse:
		*option = off
	default:
		value := slices.Index(switchWords[:most+1], c.String(1))
		c.require(value >= 0, 1, fmt.Sprintf("invalid option '%.80s'", c.String(1)))
		*option = value
	}
	if *option == asNull {
		return c.ReturnString(switchWords[asNull])
	}
	return c.Return(lua.LBool(*option == on))
}
