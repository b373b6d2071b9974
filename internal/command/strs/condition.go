package strs

import (
	"bytes"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const digestLen = 16

// A condition is what must hold of the old value. The zero value always holds.
type condition struct {
	test    *test
	operand []byte
}

// A test compares the key's existence or, if it has equal, its string.
type test struct {
	word    string
	negated bool
	equal   func(s *bitmap.Bitmap, operand []byte) (bool, error)
}

var tests = []test{
	{"XX", false, nil}, {"NX", true, nil},
	{"IFEQ", false, hasBytes}, {"IFNE", true, hasBytes},
	{"IFDEQ", false, hasDigest}, {"IFDNE", true, hasDigest},
}

func (c *condition) parse(args *command.Args) {
	for i := range tests {
		if t := &tests[i]; (c.test == nil || c.test == t) && args.Word(t.word) {
			if c.test = t; t.equal != nil {
				c.operand = args.Bytes()
			}
			return
		}
	}
	args.Fail(command.ErrSyntax)
}

func (c *condition) holds(tx *keyspace.Tx, key keyspace.Key) (bool, error) {
	switch {
	case c.test == nil:
		return true, nil
	case c.test.equal == nil:
		return tx.Exists(key) != c.test.negated, nil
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
