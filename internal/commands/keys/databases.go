package keys

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
)

func dbSize(c *command.Call) error {
	c.Reply.Int64(c.Tx.Databases().CountListed(c.Tx.DB))
	return nil
}

func flushDB(c *command.Call) error  { return flush(c, c.Tx.DB, c.Tx.DB+1) }
func flushAll(c *command.Call) error { return flush(c, 0, c.Tx.Store().Databases) }

// flush treats ASYNC and SYNC alike: the collector frees the memory either way.
func flush(c *command.Call, from, to int) error {
	_ = c.Args.Word("ASYNC") || c.Args.Word("SYNC")
	if err := c.Args.Done(); err != nil {
		return err
	} else if !c.Tx.Databases().MayFlush() {
		return command.Error("TRYAGAIN Slots are about to change owner")
	}
	c.Tx.Databases().Flush(from, to)
	c.Reply.OK()
	return nil
}

func swapDB(c *command.Call) error {
	if c.Settings().ClusterEnabled {
		return c.NotInCluster()
	}
	a := c.Args.IntIn(math.MinInt32, math.MaxInt32, command.Error("ERR invalid first DB index"))
	b := c.Args.IntIn(math.MinInt32, math.MaxInt32, command.Error("ERR invalid second DB index"))
	if min(a, b) < 0 || max(a, b) >= int64(c.Tx.Store().Databases) {
		c.Args.Fail(command.Error("ERR DB index is out of range"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	c.Tx.Databases().Swap(int(a), int(b))
	c.Reply.OK()
	return nil
}
