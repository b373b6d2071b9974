package strs

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

// A lifetime is the options about expiry. The zero value is none.
type lifetime struct {
	unit  syntax.TimeUnit
	time  []byte
	timed bool
	other bool // KEEPTTL or PERSIST, whichever the command has
}

// parse reads an option, if one is next. It may repeat the last but not contradict it.
func (l *lifetime) parse(args *command.Args, otherWord string) bool {
	if unit, ok := syntax.ParseUnit(args); ok {
		if l.other || l.timed && unit != l.unit {
			args.Fail(command.ErrSyntax)
		}
		l.unit, l.time, l.timed = unit, args.Bytes(), true
		return true
	}
	if l.timed || !args.Word(otherWord) {
		return false
	}
	l.other = true
	return true
}

func (l *lifetime) given() bool { return l.timed || l.other }

// deadline returns the time that was asked for, or zero. An error in the
// arguments so far comes first.
func (l *lifetime) deadline(c *command.Call) (int64, error) {
	if err := c.Args.Err(); err != nil || !l.timed {
		return 0, err
	}
	return syntax.PositiveDeadline(c, l.time, l.unit)
}

type setOptions struct {
	existence  existence
	comparison comparison
	lifetime   lifetime
	get        bool
}

func (o *setOptions) keepTTL() bool { return o.lifetime.other }

// parseSetOptions reads the rest of SET's arguments or, with many keys, of MSETEX's.
func parseSetOptions(args *command.Args, manyKeys bool) (o setOptions) {
	for args.More() {
		switch {
		case o.lifetime.parse(args, "KEEPTTL"), o.existence.parse(args):
		case !manyKeys && args.Word("GET"):
			o.get = true
		case !manyKeys && !o.existence.given() && o.comparison.parse(args): // Redis takes NX or XX only after it
		default:
			args.Fail(command.ErrSyntax)
		}
	}
	return o
}
