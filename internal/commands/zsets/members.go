package zsets

import "github.com/bitloom/bitloom/internal/command"

func zcard(c *command.Call) error {
	set, err := lookUp(c, c.Args.Key())
	if err == nil {
		c.Reply.Int(set.Len())
	}
	return err
}

func replyScore(c *command.Call, score float64, found bool) {
	if found {
		c.Reply.Double(score)
	} else {
		c.Reply.Null()
	}
}

// scores returns the handler of ZMSCORE, or of ZSCORE.
func scores(many bool) func(*command.Call) error {
	return func(c *command.Call) error {
		set, err := lookUp(c, c.Args.Key())
		if err != nil {
			return err
		}
		if many {
			c.Reply.Array(c.Args.Len())
		}
		for _, member := range c.Args.Rest() {
			score, found := set.Score(member)
			replyScore(c, score, found)
		}
		return nil
	}
}

// rank returns the handler of ZRANK or ZREVRANK.
func rank(backward bool) func(*command.Call) error {
	return func(c *command.Call) error {
		key, member := c.Args.Key(), c.Args.Bytes()
		if c.Args.Len() > 1 {
			return c.ArityError()
		}
		withScore := c.Args.Word("WITHSCORE")
		if err := c.Args.Done(); err != nil {
			return err
		}
		set, err := lookUp(c, key)
		if err != nil {
			return err
		}
		rank, score, found := set.Rank(member)
		if backward {
			rank = set.Len() - 1 - rank
		}
		switch {
		case found && withScore:
			c.Reply.Array(2)
			c.Reply.Int(rank)
			c.Reply.Double(score)
		case found:
			c.Reply.Int(rank)
		case withScore:
			c.Reply.NullArray()
		default:
			c.Reply.Null()
		}
		return nil
	}
}

func zrem(c *command.Call) error {
	key := c.Args.Key()
	set, err := edit(c, key)
	if err != nil {
		return err
	}
	removed := 0
	for _, member := range c.Args.Rest() {
		if set.Remove(member) {
			removed++
		}
	}
	if removed > 0 {
		shrunk(c, key, set, "zrem")
	}
	c.Reply.Int(removed)
	return nil
}
