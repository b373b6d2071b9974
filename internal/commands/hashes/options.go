package hashes

import (
	"bytes"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

// maxDeadline is the latest time that Redis can give a field, in the year 4199.
const maxDeadline = 1<<46 - 1

const errFieldsTwice command.Error = "ERR FIELDS keyword specified multiple times"

// A deadline is what a command does to the expiry of fields.
type deadline struct {
	time int64 // zero to remove the expiry
	keep bool
}

func (d deadline) passed(c *command.Call) bool { return d.time != 0 && c.Tx.Passed(d.time) }

func parseDeadline(c *command.Call, unit syntax.TimeUnit) deadline {
	n, base := c.Args.Int(), int64(0)
	if !unit.Absolute {
		base = c.Tx.Now()
	}
	switch {
	case n < 0:
		c.Args.Fail(command.Error("ERR invalid expire time, must be >= 0"))
	case n > (maxDeadline-base)/unit.Millis:
		c.Args.Fail(command.Errorf("ERR invalid expire time in '%s' command", c.Command.Name))
	}
	return deadline{time: max(base+n*unit.Millis, 1)}
}

// parseOnlyFields reads the arguments of a command that has no options.
func parseOnlyFields(args *command.Args) ([][]byte, error) {
	if !args.Word("FIELDS") {
		return nil, command.Error("ERR Mandatory argument FIELDS is missing or not at the right position")
	}
	if count := args.IntIn(1, math.MaxInt64, command.Error("ERR Number of fields must be a positive integer")); count != int64(args.Len()) {
		args.Fail(command.Error("ERR The `numfields` parameter must match the number of arguments"))
	}
	return args.Rest(), args.Err()
}

// parseCounted reads a number of fields, and width arguments for each.
func parseCounted(args *command.Args, width int, invalid error) [][]byte {
	length := int(args.IntIn(1, math.MaxInt32, invalid)) * width
	if length > args.Len() {
		args.Fail(command.Error("ERR wrong number of arguments"))
		return nil
	}
	rest := args.All()[len(args.All())-args.Len():]
	for range length {
		args.Bytes()
	}
	return rest[:length]
}

func failUnknown(args *command.Args) {
	word, _, _ := bytes.Cut(args.Bytes(), []byte{0})
	args.Fail(command.Errorf("ERR unknown argument: %s", word))
}

func requireFields(args *command.Args, fields [][]byte) {
	if fields == nil {
		args.Fail(command.Error("ERR missing FIELDS argument"))
	}
}

// parseConditionAndFields reads what follows the time in HEXPIRE, in any order.
func parseConditionAndFields(args *command.Args) (cond syntax.ExpireCondition, fields [][]byte) {
	for args.More() {
		switch {
		case cond.Parse(args):
		case !args.Word("FIELDS"):
			failUnknown(args)
		case fields != nil:
			args.Fail(errFieldsTwice)
		case args.Len() < 2:
			args.Fail(command.Error("ERR FIELDS requires at least numfields and one field argument"))
		default:
			fields = parseCounted(args, 1, command.Error("ERR Parameter `numFields` should be greater than 0"))
		}
	}
	requireFields(args, fields)
	if cond.NX && cond.XX || cond.GT && cond.LT || (cond.NX || cond.XX) && (cond.GT || cond.LT) {
		args.Fail(command.Error("ERR Multiple condition flags specified"))
	}
	return cond, fields
}

// options are the arguments of HGETEX and HSETEX.
type options struct {
	fields              [][]byte // with their values, for HSETEX
	deadline            deadline
	hasDeadline         bool
	allNew, allExisting bool
}

// parseOptions reads them in any order. Each field has width arguments.
func parseOptions(c *command.Call, width int) (o options) {
	args, setting, timeless := &c.Args, width == 2, "PERSIST"
	if setting {
		timeless = "KEEPTTL"
	}
	for args.More() {
		switch unit, timed := syntax.ParseUnit(args); {
		case timed || args.Word(timeless):
			switch {
			case o.hasDeadline:
				args.Fail(command.Errorf("ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", timeless))
			case !timed:
				o.deadline.keep = setting
			case args.Len() == 0:
				args.Fail(command.Error("ERR missing expire time"))
			default:
				o.deadline = parseDeadline(c, unit)
			}
			o.hasDeadline = true
		case setting && args.Word("FNX"):
			o.require(args, &o.allNew)
		case setting && args.Word("FXX"):
			o.require(args, &o.allExisting)
		case !args.Word("FIELDS"):
			failUnknown(args)
		case o.fields != nil:
			args.Fail(errFieldsTwice)
		case args.Len() == 0:
			args.Fail(c.ArityError())
		default:
			o.fields = parseCounted(args, width, command.Error("ERR invalid number of fields"))
		}
	}
	requireFields(args, o.fields)
	return o
}

func (o *options) require(args *command.Args, condition *bool) {
	if o.allNew || o.allExisting {
		args.Fail(command.Error("ERR Only one of FXX or FNX arguments can be specified"))
	}
	*condition = true
}
