package keys

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const errSamePlace command.Error = "ERR source and destination objects are the same"

func samePlace(c *command.Call, from keyspace.Key, to keyspace.Place) bool {
	return to.DB == c.Tx.DB && bytes.Equal(from.Name, to.Key.Name)
}

func rename(c *command.Call) error {
	from, to := c.Args.Key(), keyspace.Place{DB: c.Tx.DB, Key: c.Args.Key()}
	if !c.Tx.Exists(from) {
		return command.ErrNoSuchKey
	}
	if !samePlace(c, from, to) {
		c.Tx.Move(from, to, "rename")
	}
	c.Reply.OK()
	return nil
}

func renameNX(c *command.Call) error {
	from, to := c.Args.Key(), keyspace.Place{DB: c.Tx.DB, Key: c.Args.Key()}
	if !c.Tx.Exists(from) {
		return command.ErrNoSuchKey
	}
	c.Reply.Bit(moveIfFree(c, from, to, "rename"))
	return nil
}

func move(c *command.Call) error {
	if c.Settings().ClusterEnabled {
		return c.NotInCluster()
	}
	from := c.Args.Key()
	to := keyspace.Place{DB: c.Args.Database(), Key: from}
	if samePlace(c, from, to) {
		c.Args.Fail(errSamePlace)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	c.Reply.Bit(c.Tx.Exists(from) && moveIfFree(c, from, to, "move"))
	return nil
}

func moveIfFree(c *command.Call, from keyspace.Key, to keyspace.Place, verb string) bool {
	free := !c.Tx.Taken(to)
	if free {
		c.Tx.Move(from, to, verb)
	}
	return free
}

func copyKey(c *command.Call) error {
	from, to, replace := c.Args.Key(), keyspace.Place{DB: c.Tx.DB, Key: c.Args.Key()}, false
	for c.Args.More() {
		switch {
		case c.Args.Word("REPLACE"):
			replace = true
		case c.Args.Word("DB"):
			to.DB = c.Args.Database()
		default:
			c.Args.Fail(command.ErrSyntax)
		}
	}
	if samePlace(c, from, to) {
		c.Args.Fail(errSamePlace)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	allowed := c.Tx.CountRead(from) && (replace || !c.Tx.Taken(to))
	if allowed {
		if err := c.Tx.Copy(from, to); err != nil {
			return err
		}
	}
	c.Reply.Bit(allowed)
	return nil
}
