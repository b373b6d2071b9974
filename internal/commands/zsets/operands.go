package zsets

import (
	"bytes"
	"cmp"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A plainSet is a set as a source whose scores are all one.
type plainSet struct{ members collection.Collection }

func (s *plainSet) Len() int { return s.members.Len() }

func (s *plainSet) Score(member []byte) (score float64, found bool) {
	return 1, s.members.Has(collection.Text(member))
}

func (s *plainSet) All(yield func(zset.Entry) bool) {
	var digits collection.Digits
	for name := range s.members.Names {
		member := name.Bytes(&digits)
		if len(member) > 0 && &member[0] == &digits[0] {
			member = bytes.Clone(member)
		}
		if !yield(zset.Entry{Member: member, Score: 1}) {
			return
		}
	}
}

// readOperands reads a number of keys and then the keys, each a sorted set, a set or missing.
func readOperands(c *command.Call) ([]zset.Operand, error) {
	count := c.Args.Int()
	if count < 1 {
		c.Args.Fail(command.Errorf("ERR at least 1 input key is needed for '%s' command", c.Command.Name))
	} else if count > int64(c.Args.Len()) {
		c.Args.Fail(command.ErrSyntax)
	}
	if err := c.Args.Err(); err != nil {
		return nil, err
	}
	operands, byName := make([]zset.Operand, count), map[string]zset.Source{}
	for i := range operands {
		key := c.Args.Key()
		source, err := readSource(c, key)
		if err != nil {
			return nil, err
		}
		if _, wrapped := source.(*plainSet); wrapped { // the operations must be able to tell a repeat
			source = cmp.Or(byName[string(key.Name)], source)
			byName[string(key.Name)] = source
		}
		operands[i] = zset.Operand{Source: source, Weight: 1}
	}
	return operands, limitRepeats(c, operands)
}

// limitRepeats refuses an operation that names its keys too often. Every mention counts,
// because sums are rounded at each step.
func limitRepeats(c *command.Call, operands []zset.Operand) error {
	if len(operands) <= command.UsualPasses {
		return nil
	}
	steps, usual, seen := 0, 0, map[zset.Source]bool{}
	for _, o := range operands {
		if steps += o.Len(); !seen[o.Source] {
			seen[o.Source], usual = true, usual+o.Len()*command.UsualPasses
		}
	}
	return c.LimitWork(steps, usual, "name each key less often")
}

func readSource(c *command.Call, key keyspace.Key) (zset.Source, error) {
	c.CountSource(key)
	item, found := c.Tx.Get(key)
	if !found {
		return none, nil
	}
	if set, ok := item.Object.(*zset.Set); ok {
		return set, nil
	}
	if members, ok := collection.Open(item.Object); ok && members.Kind() == collection.Set {
		return &plainSet{members}, nil
	}
	return nil, command.ErrWrongType
}
