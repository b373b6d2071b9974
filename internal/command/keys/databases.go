package keys

import "github.com/bitloom/bitloom/internal/command"

func dbSize(c *command.Call) error {
	keys, _ := c.Tx.Count(c.Tx.DB)
	c.Reply.Int(keys)
	return nil
}

func flushDB(c *command.Call) error  { return flush(c, c.Tx.DB, c.Tx.DB+1) }
func flushAll(c *command.Call) error { return flush(c, 0, c.Tx.Store().Databases) }

// flush treats ASYNC and SYNC alike: the collector frees the memory either way.
func flush(c *command.Call, from, to int) error {
	_ = c.Args.Word("ASYNC") || c.Args.Word("SYNC")
	if err := c.Args.Done(); err != nil {
		return err
	}
	c.Tx.Flush(from, to)
	c.Reply.OK()
	return nil
}
