package keys

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

func parseExpireCondition(args *command.Args) (cond syntax.ExpireCondition) {
	for args.More() {
		if !cond.Parse(args) {
			args.Fail(command.Errorf("ERR Unsupported option %s", command.Excerpt(args.Bytes())))
		}
	}
	switch {
	case cond.NX && (cond.XX || cond.GT || cond.LT):
		args.Fail(command.Error("ERR NX and XX, GT or LT options at the same time are not compatible"))
	case cond.GT && cond.LT:
		args.Fail(command.Error("ERR GT and LT options at the same time are not compatible"))
	}
	return cond
}

func expire(unit syntax.TimeUnit) func(*command.Call) error {
	return func(c *command.Call) error {
		key, time, cond := c.Args.Key(), c.Args.Bytes(), parseExpireCondition(&c.Args)
		if err := c.Args.Done(); err != nil {
			return err
		}
		deadline, err := syntax.Deadline(c, time, unit)
		if err != nil {
			return err
		}
		item, found := c.Tx.Get(key)
		allowed := found && cond.Allows(item.Expiry, deadline)
		if allowed {
			c.Tx.ExpireAt(key, deadline)
		}
		c.Reply.Bit(allowed)
		return nil
	}
}

func ttl(unit syntax.TimeUnit) func(*command.Call) error {
	return func(c *command.Call) error {
		item, found := c.Tx.GetNoTouch(c.Args.Key())
		switch millis := item.Expiry; {
		case !found:
			c.Reply.Int(-2)
		case millis == 0:
			c.Reply.Int(-1)
		default:
			if !unit.Absolute {
				millis = max(millis-c.Tx.Now(), 0)
			}
			c.Reply.Int64(int64((uint64(millis) + uint64(unit.Millis/2)) / uint64(unit.Millis)))
		}
		return nil
	}
}

func persist(c *command.Call) error {
	c.Reply.Bit(c.Tx.Persist(c.Args.Key()))
	return nil
}
