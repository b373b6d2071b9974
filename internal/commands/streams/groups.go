package streams

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

const errKeyRequired command.Error = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

// groupOptions reads what follows the ID in XGROUP CREATE or SETID.
func groupOptions(c *command.Call, creating bool) (entriesRead int64, makeStream bool) {
	entriesRead = stream.Unknown
	for a := &c.Args; a.More(); {
		switch {
		case creating && a.Word("MKSTREAM"):
			makeStream = true
		case option(a, "ENTRIESREAD"):
			if entriesRead = a.Int(); entriesRead < stream.Unknown {
				a.Fail(command.Error("ERR value for ENTRIESREAD must be positive or -1"))
			}
		default:
			a.Fail(c.SubcommandError())
		}
	}
	return entriesRead, makeStream
}

// managedGroup is editGroup with the errors of XGROUP.
func managedGroup(c *command.Call, key keyspace.Key, name []byte) (group, error) {
	switch g, err := editGroup(c, key, name); {
	case err != nil, g.Group != nil:
		return g, err
	case g.Stream == none:
		return g, errKeyRequired
	default:
		return g, errNoGroup(key, name)
	}
}

func createGroup(c *command.Call) error {
	const mostArgs = 8
	key, name, position := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes()
	entriesRead, makeStream := groupOptions(c, true)
	s, err := editStream(c, key)
	last := s.LastID
	if string(position) != "$" {
		last = idFrom(&c.Args, position, 0)
	}
	switch {
	case err != nil:
		return err
	case s == none && !makeStream:
		return errKeyRequired
	case len(c.Args.All()) > mostArgs:
		return c.SubcommandError()
	case c.Args.Err() != nil:
		return c.Args.Err()
	case s.Group(name) != nil:
		return command.Error("BUSYGROUP Consumer Group name already exists")
	}
	if err := c.Tx.Reserve(len(name)); err != nil {
		return err
	}
	announce := c.Tx.ChangedQuietly
	if s == none {
		s, announce = newStream(c, key), c.Tx.Changed
	}
	s.AddGroup(name, last, min(entriesRead, s.Added))
	announce(key, stream.Type.Event("xgroup-create"))
	c.Reply.OK()
	return nil
}

func moveGroup(c *command.Call) error {
	const mostArgs = 7
	key, name, position := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes()
	entriesRead, _ := groupOptions(c, false)
	g, err := managedGroup(c, key, name)
	last := g.Stream.LastID
	if string(position) != "$" {
		last = idOrEnd(&c.Args, position, 0)
	}
	switch {
	case err != nil:
		return err
	case len(c.Args.All()) > mostArgs:
		return c.SubcommandError()
	case c.Args.Err() != nil:
		return c.Args.Err()
	}
	g.LastID, g.Read = last, min(entriesRead, g.Stream.Added)
	c.Tx.ChangedQuietly(key, stream.Type.Event("xgroup-setid"))
	c.Reply.OK()
	return nil
}

func destroyGroup(c *command.Call) error {
	key := c.Args.Key()
	s, err := editStream(c, key)
	switch {
	case err != nil:
		return err
	case s == none:
		return errKeyRequired
	}
	existed := s.RemoveGroup(c.Args.Bytes())
	if existed {
		c.Tx.ChangedQuietly(key, stream.Type.Event("xgroup-destroy"))
		c.Tx.Wake(key)
	}
	c.Reply.Bit(existed)
	return nil
}

func createConsumer(c *command.Call) error {
	g, err := managedGroup(c, c.Args.Key(), c.Args.Bytes())
	if err != nil {
		return err
	}
	name := c.Args.Bytes()
	missing := g.Consumer(name) == nil
	if missing {
		if err := c.Tx.Reserve(len(name)); err != nil {
			return err
		}
		g.Join(name, c.Tx.Now())
		c.Tx.ChangedQuietly(g.key, stream.Type.Event("xgroup-createconsumer"))
	}
	c.Reply.Bit(missing)
	return nil
}

func deleteConsumer(c *command.Call) error {
	g, err := managedGroup(c, c.Args.Key(), c.Args.Bytes())
	if err != nil {
		return err
	}
	dropped, existed := g.RemoveConsumer(c.Args.Bytes())
	if existed {
		c.Tx.ChangedQuietly(g.key, stream.Type.Event("xgroup-delconsumer"))
	}
	c.Reply.Int(dropped)
	return nil
}
