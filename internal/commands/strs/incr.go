package strs

import (
	"errors"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
)

var zero = []byte("0")

// numeral returns the text of the number that key holds, until the next lookup.
// It is empty if the string is too long to be one.
func numeral(tx *keyspace.Tx, key keyspace.Key) ([]byte, error) {
	s, found, err := tx.String(key)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return zero, nil
	case s.Len() > number.MaxFloatLen:
		return nil, nil
	}
	if flat, ok := s.Flat(); ok {
		return flat, nil
	}
	return s.AppendRange(nil, 0, s.Len()), nil
}

func incr(c *command.Call) error   { return add(c, c.Args.Key(), 1) }
func decr(c *command.Call) error   { return add(c, c.Args.Key(), -1) }
func incrBy(c *command.Call) error { return add(c, c.Args.Key(), c.Args.Int()) }

func decrBy(c *command.Call) error {
	key, by := c.Args.Key(), c.Args.Int()
	if by == math.MinInt64 {
		return command.Error("ERR decrement would overflow")
	}
	return add(c, key, -by)
}

func add(c *command.Call, key keyspace.Key, by int64) error {
	if err := c.Args.Done(); err != nil {
		return err
	}
	text, err := numeral(c.Tx, key)
	if err != nil {
		return err
	}
	old, ok := resp.ParseInt(text)
	if !ok {
		return command.ErrNotInteger
	}
	sum, fits := addInts(old, by)
	if !fits {
		return command.ErrOverflow
	}
	c.Tx.UpdateString(key, c.Tx.Decimal(sum))
	c.Tx.Changed(key, str.Type.Event("incrby"))
	c.Reply.Int64(sum)
	return nil
}

func addInts(a, b int64) (sum int64, fits bool) { return a + b, a+b < a == (b < 0) }

func incrByFloat(c *command.Call) error {
	key := c.Args.Key()
	text, err := numeral(c.Tx, key)
	if err != nil {
		return err
	}
	sum, err := number.AddFloats(text, c.Args.Bytes())
	switch {
	case errors.Is(err, number.ErrFloatOverflow):
		return command.ErrNotFinite
	case err != nil:
		return command.ErrNotFloat
	}
	journalSet(c, key, sum, c.Tx.UpdateString(key, sum))
	c.Tx.Changed(key, str.Type.Event("incrbyfloat"))
	c.Reply.Bulk(sum)
	return nil
}
