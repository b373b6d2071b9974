package streams

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
)

func xlen(c *command.Call) error {
	s, err := readStream(c, c.Args.Key())
	if err == nil {
		c.Reply.Int(s.Len())
	}
	return err
}

func xrange(c *command.Call) error    { return readRange(c, false) }
func xrevrange(c *command.Call) error { return readRange(c, true) }

func readRange(c *command.Call, backward bool) error {
	a := &c.Args
	key, start, end := a.Key(), a.Bytes(), a.Bytes()
	if backward {
		start, end = end, start
	}
	r, count := rangeOf(a, start, end), int64(math.MaxInt64)
	for option(a, "COUNT") {
		count = a.Int()
	}
	a.Fail(a.Done())
	switch s, err := readStream(c, key); {
	case err != nil:
		return err
	case count <= 0 && s != none:
		c.Reply.NullArray()
	default:
		replyRange(c.Reply, s, r, int(count), backward)
	}
	return nil
}
