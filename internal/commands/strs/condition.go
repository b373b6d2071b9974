package strs

import (
	"bytes"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const digestLen = 16

// An existence is the option NX or XX. The zero value is neither.
type existence struct{ absent, present bool }

// parse reads an option, if one is next that does not contradict the last.
func (e *existence) parse(args *command.Args) bool {
	switch {
	case !e.present && args.Word("NX"):
		e.absent = true
	case !e.absent && args.Word("XX"):
		e.present = true
	default:
		return false
	}
	return true
}

func (e *existence) given() bool { return e.absent || e.present }

func (e *existence) holds(tx *keyspace.Tx, key keyspace.Key) bool {
	return !e.given() || tx.Exists(key) == e.present
}

// A comparison is what must hold of the old string. The zero value always holds.
type comparison struct {
	test    *test
	operand []byte
}

type test struct {
	word    string
	negated bool
	equal   func(s *bitmap.Bitmap, operand []byte) (bool, error)
}

var tests = []test{
	{"IFEQ", false, hasBytes}, {"IFNE", true, hasBytes},
	{"IFDEQ", false, hasDigest}, {"IFDNE", true, hasDigest},
}

// parse reads an option, if one is next that does not contradict the last.
func (c *comparison) parse(args *command.Args) bool {
	for i := range tests {
		if t := &tests[i]; (c.test == nil || c.test == t) && args.Word(t.word) {
			c.test, c.operand = t, args.Bytes()
			return true
		}
	}
	return false
}

func (c *comparison) holds(tx *keyspace.Tx, key keyspace.Key) (bool, error) {
	if c.test == nil {
		return true, nil
	}
	s, equal, err := tx.String(key)
	if err == nil && equal {
		equal, err = c.test.equal(s, c.operand)
	}
	return equal != c.test.negated, err
}

func hasBytes(s *bitmap.Bitmap, operand []byte) (bool, error) {
	return s.Len() == len(operand) && bytes.Equal(s.AppendRange(nil, 0, s.Len()), operand), nil
}

func hasDigest(s *bitmap.Bitmap, operand []byte) (bool, error) {
	if len(operand) != digestLen {
		return false, command.Errorf("ERR must be exactly %d hexadecimal characters", digestLen)
	}
	return command.IsWord(operand, digestOf(s)), nil
}

func digestOf(s *bitmap.Bitmap) string {
	hash := xxh3.New()
	_ = s.WriteRange(hash, 0, s.Len()) // a hash never fails
	return fmt.Sprintf("%0*x", digestLen, hash.Sum64())
}

func digest(c *command.Call) error {
	s, found, err := c.Tx.String(c.Args.Key())
	switch {
	case err != nil:
		return err
	case found:
		c.Reply.BulkString(digestOf(s))
	default:
		c.Reply.Null()
	}
	return nil
}

func delEx(c *command.Call) error {
	key := c.Args.Key()
	if c.Args.Len() != 0 && c.Args.Len() != 2 {
		return c.ArityError()
	}
	met, err := passesTest(c, key)
	if err != nil {
		return err
	}
	c.Reply.Bit(met && c.Tx.DeleteAsDel(key))
	return nil
}

func passesTest(c *command.Call, key keyspace.Key) (bool, error) {
	if !c.Args.More() || !c.Tx.CountRead(key) {
		return true, nil
	}
	if _, err := c.Tx.Bitmap(key); err != nil {
		return false, command.Error("ERR Key should be of string type if conditions are specified")
	}
	var wanted comparison
	if !wanted.parse(&c.Args) {
		return false, command.Error("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	return wanted.holds(c.Tx, key)
}
