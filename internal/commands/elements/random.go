package elements

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// Random returns the handler of HRANDFIELD or SRANDMEMBER.
func Random(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		key, counted := c.Args.Key(), c.Args.More()
		if kind == collection.Set && c.Args.Len() > 1 {
			return command.ErrSyntax
		}
		count, withValues := ParsePicks(&c.Args, "WITHVALUES")
		if err := c.Args.Done(); err != nil {
			return err
		}
		held, err := c.Tx.Collection(key, kind)
		if err != nil {
			return err
		}
		held.ExpireSome()
		now := held.Now()
		live := held.Live(now)
		switch {
		case !counted && live == 0:
			c.Reply.Null()
		case !counted:
			held.Sample(now, 1, func(e collection.Entry) { ReplyName(c, e.Name) })
		case count < 0 && live > 0:
			return replyRepeating(c, &held, -count, withValues)
		default:
			count = min(max(count, 0), live)
			StartPairs(c, count, withValues)
			held.Sample(now, count, func(e collection.Entry) { replyPick(c, e, withValues) })
		}
		return nil
	}
}

// ParsePicks reads how many elements to pick, if that is given, and the word that asks for their values.
func ParsePicks(args *command.Args, word string) (count int, withValues bool) {
	if !args.More() {
		return 0, false
	}
	count = args.SignedCount()
	withValues = args.Len() == 1 && args.Word(word)
	if withValues && max(count, -count) > math.MaxInt64/2 {
		args.Fail(command.Error("ERR value is out of range"))
	}
	return count, withValues
}

// AffordPicks refuses a reply of count elements that memory could not hold, or that would take too long.
func AffordPicks(c *command.Call, count int) error {
	const leastPick = len("$0\r\n\r\n")
	if err := c.Tx.Ask(memory.Output, min(count, math.MaxInt/leastPick)*leastPick); err != nil {
		return err
	}
	return c.LimitWork(count, 0, "ask for fewer elements")
}

// replyRepeating ends a reply that passes the client's limit.
func replyRepeating(c *command.Call, held *keyspace.Collection, count int, withValues bool) error {
	if err := AffordPicks(c, count); err != nil {
		return err
	}
	StartPairs(c, count, withValues)
	held.Draw(held.Now(), func(e collection.Entry) bool {
		replyPick(c, e, withValues)
		count--
		return count > 0 && !c.Reply.Broken()
	})
	return nil
}

// StartPairs starts an array of elements that may each have a value. RESP3 nests such pairs.
func StartPairs(c *command.Call, count int, withValues bool) {
	startFlatArray(c, count, withValues && !c.Reply.RESP3)
}

func replyPick(c *command.Call, e collection.Entry, withValue bool) {
	if withValue && c.Reply.RESP3 {
		c.Reply.Array(2)
	}
	replyFlat(c, e, withValue)
}
