package elements

import (
	"math"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
)

// Random returns the handler of HRANDFIELD or SRANDMEMBER.
func Random(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		key, counted := c.Args.Key(), c.Args.More()
		count, withValues := parseCount(&c.Args, kind)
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
			startPicks(c, count, withValues)
			held.Sample(now, count, func(e collection.Entry) { replyPick(c, e, withValues) })
		}
		return nil
	}
}

func parseCount(args *command.Args, kind collection.Kind) (count int, withValues bool) {
	if !args.More() {
		return 0, false
	}
	if kind == collection.Set && args.Len() > 1 {
		args.Fail(command.ErrSyntax)
	}
	if count = int(args.Int()); count == math.MinInt64 {
		args.Fail(command.Errorf("ERR value is out of range, value must between %d and %d", -math.MaxInt64, math.MaxInt64))
	}
	withValues = args.Len() == 1 && args.Word("WITHVALUES")
	if withValues && max(count, -count) > math.MaxInt64/2 {
		args.Fail(command.Error("ERR value is out of range"))
	}
	return count, withValues
}

// replyRepeating refuses at once a reply that memory could not hold, and ends one
// that passes the client's limit.
func replyRepeating(c *command.Call, held *keyspace.Collection, count int, withValues bool) error {
	const leastPick = len("$0\r\n\r\n")
	if err := Afford(c, min(count, math.MaxInt/leastPick)*leastPick); err != nil {
		return err
	}
	startPicks(c, count, withValues)
	held.Draw(held.Now(), func(e collection.Entry) bool {
		replyPick(c, e, withValues)
		count--
		return count > 0 && !c.Reply.Broken()
	})
	return nil
}

func startPicks(c *command.Call, count int, withValues bool) {
	startFlatArray(c, count, withValues && !c.Reply.RESP3)
}

func replyPick(c *command.Call, e collection.Entry, withValue bool) {
	if withValue && c.Reply.RESP3 {
		c.Reply.Array(2)
	}
	replyFlat(c, e, withValue)
}
