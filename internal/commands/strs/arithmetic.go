package strs

import (
	"cmp"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// An arithmetic is one of the two kinds of number that INCREX counts in.
type arithmetic[T any] struct {
	event, invalid, overflow string
	zero, least, most        T

	parse    func([]byte) (T, bool)
	infinite func(T) bool
	add, sub func(a, b T) (result T, fits bool)
	compare  func(a, b T) int
	text     func(*keyspace.Tx, T) []byte
	reply    func(*command.Call, T)
}

var integers = arithmetic[int64]{
	event: "incrby", invalid: "not an integer or out of range", overflow: "overflow",
	least: math.MinInt64, most: math.MaxInt64,

	parse:    resp.ParseInt,
	infinite: func(int64) bool { return false },
	add:      addInts,
	sub:      func(a, b int64) (int64, bool) { return a - b, a-b > a == (b < 0) },
	compare:  cmp.Compare[int64],
	text:     (*keyspace.Tx).Decimal,
	reply:    func(c *command.Call, n int64) { c.Reply.Int64(n) },
}

var floats = arithmetic[number.Float]{
	event: "incrbyfloat", invalid: "not a valid float", overflow: "be Infinity",
	zero: number.ZeroFloat(), least: number.MaxFloat().Neg(), most: number.MaxFloat(),

	parse:    number.ParseFloat,
	infinite: number.Float.IsInf,
	add:      number.Float.Add,
	sub:      func(a, b number.Float) (number.Float, bool) { return a.Add(b.Neg()) },
	compare:  number.Float.Cmp,
	text:     func(_ *keyspace.Tx, f number.Float) []byte { return f.Text() },
	reply:    replyFloat,
}

// number parses text, which errors call by the given name.
func (a *arithmetic[T]) number(args *command.Args, name string, text []byte) T {
	n, ok := a.parse(text)
	if !ok {
		args.Fail(command.Errorf("ERR %s is %s", name, a.invalid))
		return a.zero
	}
	return n
}

// replyFloat writes a finite f as a double, which RESP2 spells as a string.
func replyFloat(c *command.Call, f number.Float) {
	if c.Reply.RESP3 {
		c.Reply.Raw("," + string(f.Text()) + "\r\n")
	} else {
		c.Reply.Bulk(f.Text())
	}
}
