package bitmaps

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

type verb uint8

const (
	get verb = iota
	set
	incrBy
)

// An overflow says what to do with a value that does not fit its field.
type overflow uint8

const (
	wrap overflow = iota
	saturate
	fail
)

// A step is one GET, SET or INCRBY of a BITFIELD command.
type step struct {
	field    field
	operand  int64
	verb     verb
	overflow overflow
}

// bitField serves BITFIELD and BITFIELD_RO.
func bitField(c *command.Call) error {
	var few [8]step
	key, steps := c.Args.Key(), parseSteps(&c.Args, few[:0])
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, changed, err := openFields(c, key, steps)
	if err != nil {
		return err
	}
	c.Reply.Array(len(steps))
	for i := range steps {
		changed = steps[i].run(c, bits) || changed
	}
	if changed {
		c.Tx.Changed(key, str.Type.Event("setbit"))
	}
	return nil
}

func parseSteps(args *command.Args, steps []step) []step {
	for s := (step{}); args.More(); {
		switch operands := args.Len() - 1; {
		case operands >= 1 && args.Word("OVERFLOW"):
			s.overflow = parseOverflow(args)
			continue
		case operands >= 2 && args.Word("GET"):
			s.verb = get
		case operands >= 3 && args.Word("SET"):
			s.verb = set
		case operands >= 3 && args.Word("INCRBY"):
			s.verb = incrBy
		default:
			args.Fail(command.ErrSyntax)
		}
		var err error
		if s.field, err = parseField(args.Bytes(), args.Bytes()); err != nil {
			args.Fail(err)
		}
		if s.verb != get {
			s.operand = args.Int()
		}
		steps = append(steps, s)
	}
	return steps
}

func parseOverflow(args *command.Args) overflow {
	switch {
	case args.Word("SAT"):
		return saturate
	case args.Word("FAIL"):
		return fail
	case !args.Word("WRAP"):
		args.Fail(command.Error("ERR Invalid OVERFLOW type specified"))
	}
	return wrap
}

// openFields returns the string of key, grown to hold every field that steps write.
func openFields(c *command.Call, key keyspace.Key, steps []step) (bits *bitmap.Bitmap, grew bool, err error) {
	length, writes := 0, 0
	for _, s := range steps {
		if s.verb != get {
			length, writes = max(length, bitmap.FieldEnd(s.field.offset, s.field.width)), writes+1
		}
	}
	switch {
	case writes == 0:
		c.CountSource(key)
		bits, err = c.Tx.Bitmap(key)
		return bits, false, err
	case c.Command.Flags&command.ReadOnly != 0:
		return nil, false, command.Error("ERR BITFIELD_RO only supports the GET subcommand")
	}
	if err := c.Tx.Reserve(bitmap.FieldsSize(writes, length)); err != nil {
		return nil, false, err
	}
	return c.Tx.EditBitmap(key, length)
}

// run does the step and writes its reply.
func (s *step) run(c *command.Call, bits *bitmap.Bitmap) (changed bool) {
	old := s.field.get(bits)
	var r result
	switch s.verb {
	case get:
		c.Reply.Int64(old)
		return false
	case set:
		r = s.field.assign(s.operand)
	case incrBy:
		r = s.field.add(old, s.operand)
	}
	next := r.wrapped
	switch {
	case r.overflowed && s.overflow == fail:
		c.Reply.Null()
		return false
	case r.overflowed && s.overflow == saturate:
		next = r.saturated
	}
	s.field.set(bits, next)
	if s.verb == set {
		c.Reply.Int64(old)
	} else {
		c.Reply.Int64(next)
	}
	return next != old
}

// prefetchField looks only at the first step, which is usually the only one.
func prefetchField(object value.Object, args [][]byte) (none command.Hint) {
	bits, ok := object.(str.String)
	if args = args[2:]; ok && len(args) >= 2 && command.IsWord(args[0], "OVERFLOW") {
		args = args[2:]
	}
	if ok && len(args) >= 3 {
		if f, err := parseField(args[1], args[2]); err == nil {
			bits.Prefetch(f.offset)
		}
	}
	return none
}
