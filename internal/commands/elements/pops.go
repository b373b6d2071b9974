package elements

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Pop is a request for Count elements from the first of several keys that exists.
type Pop struct {
	Count int

	keys    int
	cursor  command.Args // at the first of them
	timeout time.Duration
}

// Blocks reports whether the command is the blocking form of its kind.
func Blocks(c *command.Call) bool { return c.Command.Flags&command.Blocking != 0 }

// setKeysAside lets the arguments after the keys be parsed first.
func setKeysAside(args *command.Args, keys int) Pop {
	p := Pop{Count: 1, cursor: *args, keys: keys}
	for range keys {
		args.Bytes()
	}
	return p
}

// ParseWaitingPop reads the arguments of BLPOP, BZPOPMIN and their like.
func ParseWaitingPop(c *command.Call) Pop {
	p := setKeysAside(&c.Args, c.Args.Len()-1)
	p.timeout = syntax.Timeout(&c.Args)
	return p
}

// ParseMultiPop reads the arguments of LMPOP, ZMPOP or their blocking forms, whose timeout
// comes first but is checked last. parseEnd reads the word that says where to pop.
func ParseMultiPop[End any](c *command.Call, parseEnd func(*command.Args) End) (Pop, End) {
	args, timeout := &c.Args, c.Args
	if Blocks(c) {
		args.Bytes()
	}
	keys := int(args.IntIn(1, math.MaxInt64, command.ErrNoKeys))
	p, end := setKeysAside(args, min(keys, args.Len())), parseEnd(args)
	if args.Len() > 1 && args.Word("COUNT") {
		p.Count = int(args.IntIn(1, math.MaxInt64, command.Error("ERR count should be greater than 0")))
	}
	if args.Fail(args.Done()); Blocks(c) {
		p.timeout = syntax.Timeout(&timeout)
		args.Fail(timeout.Err())
	}
	return p, end
}

// ServePop checks the arguments and gives take the first key that exists, which must hold
// a T. If none does, it blocks or replies with a null array.
func ServePop[T value.Object](c *command.Call, p *Pop, take func(keyspace.Key, T)) error {
	if err := c.Args.Done(); err != nil {
		return err
	}
	missing := make([]keyspace.Key, 0, 4)
	for range p.keys {
		key := p.cursor.Key()
		object, found, err := keyspace.Edit[T](c.Tx, key)
		if found {
			take(key, object)
		}
		if found || err != nil {
			return err
		}
		missing = append(missing, key)
	}
	if Blocks(c) {
		return command.Block[T](c, missing, p.timeout)
	}
	c.Reply.NullArray()
	return nil
}
