package strs

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bulkreply"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

func strlen(c *command.Call) error {
	s, err := c.Tx.Bitmap(c.Args.Key())
	if err != nil {
		return err
	}
	c.Reply.Int(s.Len())
	return nil
}

func getRange(c *command.Call) error {
	key, start, end := c.Args.Key(), c.Args.Int(), c.Args.Int()
	if err := c.Args.Done(); err != nil {
		return err
	}
	s, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	from, to := syntax.Span(start, end, int64(s.Len()))
	bulkreply.Range(c, s, int(from), int(to))
	return nil
}

func appendTo(c *command.Call) error {
	key, tail := c.Args.Key(), c.Args.Bytes()
	s, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	return overwrite(c, key, int64(s.Len()), tail)
}

func setRange(c *command.Call) error {
	key, offset, patch := c.Args.Key(), c.Args.Int(), c.Args.Bytes()
	if offset < 0 {
		c.Args.Fail(command.Error("ERR offset is out of range"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	s, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	if len(patch) == 0 {
		c.Reply.Int(s.Len())
		return nil
	}
	return overwrite(c, key, offset, patch)
}

func overwrite(c *command.Call, key keyspace.Key, offset int64, patch []byte) error {
	if offset > int64(bitmap.MaxLen-len(patch)) {
		return command.ErrTooLong
	}
	if err := c.Tx.Reserve(len(patch)); err != nil {
		return err
	}
	s, _, err := c.Tx.EditBitmap(key, int(offset)+len(patch))
	if err != nil {
		return err
	}
	s.SetRange(int(offset), patch)
	c.Tx.Changed(key, str.Type.Event(c.Command.Name))
	c.Reply.Int(s.Len())
	return nil
}
