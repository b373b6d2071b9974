package strs

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
)

type setOptions struct {
	condition condition
	get       bool
	keepTTL   bool
	unit      command.TimeUnit // zero if no expiry was given
	time      []byte
}

// parseSetOptions allows an option to be repeated, but not contradicted.
func parseSetOptions(args *command.Args) (o setOptions) {
	for args.More() {
		if unit, ok := args.TimeUnit(); ok && (o.time == nil || unit == o.unit) {
			o.unit, o.time = unit, args.Bytes()
			continue
		} else if ok {
			args.Fail(command.ErrSyntax)
		}
		switch {
		case args.Word("GET"):
			o.get = true
		case args.Word("KEEPTTL"):
			o.keepTTL = true
		default:
			o.condition.parse(args)
		}
	}
	if o.keepTTL && o.time != nil {
		args.Fail(command.ErrSyntax)
	}
	return o
}

func set(c *command.Call) error {
	key, content, o := c.Args.Key(), c.Args.Bytes(), parseSetOptions(&c.Args)
	err := c.Args.Done()
	var expiry int64
	if err == nil && o.time != nil {
		expiry, err = c.PositiveDeadline(o.time, o.unit)
	}
	if err != nil {
		return err
	}
	met, err := o.condition.holds(c.Tx, key)
	if err == nil && met {
		err = c.Tx.Reserve(len(content))
	}
	if err == nil && o.get {
		err = replyOld(c, key)
	}
	if err != nil {
		return err
	}
	if met {
		if o.keepTTL {
			old, _ := c.Tx.Get(key)
			expiry = old.Expiry
		}
		store(c, key, content, expiry, o.keepTTL)
	}
	switch {
	case o.get:
	case met:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return nil
}

func replyOld(c *command.Call, key keyspace.Key) error {
	old, found, err := c.Tx.String(key)
	if err == nil {
		c.ReplyString(old, found)
	}
	return err
}

// store sets a string, and journals that with no condition and an absolute expiry.
func store(c *command.Call, key keyspace.Key, content []byte, expiry int64, kept bool) {
	if expiry != 0 && !kept && c.Tx.Passed(expiry) {
		c.Tx.DeleteAsDel(key)
		return
	}
	c.Tx.PutString(key, content, expiry)
	c.Tx.Changed(key, "set")
	if expiry != 0 && !kept {
		c.Tx.Notify(key, "expire")
	}
	switch {
	case !c.Tx.Journaling():
	case expiry == 0:
		c.Tx.Journal([]byte("SET"), key.Name, content)
	default:
		c.Tx.Journal([]byte("SET"), key.Name, content, []byte("PXAT"), strconv.AppendInt(nil, expiry, 10))
	}
}
