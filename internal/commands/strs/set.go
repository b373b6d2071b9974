package strs

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
)

func set(c *command.Call) error {
	key, content, o := c.Args.Key(), c.Args.Bytes(), parseSetOptions(&c.Args, false)
	stored, err := setWith(c, key, content, &o)
	switch {
	case err != nil, o.get:
	case stored:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return err
}

func setNX(c *command.Call) error {
	stored, err := setWith(c, c.Args.Key(), c.Args.Bytes(), &setOptions{existence: existence{absent: true}})
	if err == nil {
		c.Reply.Bit(stored)
	}
	return err
}

func setExpiring(unit syntax.TimeUnit) func(*command.Call) error {
	return func(c *command.Call) error {
		key, o := c.Args.Key(), setOptions{lifetime: lifetime{unit: unit, time: c.Args.Bytes(), timed: true}}
		_, err := setWith(c, key, c.Args.Bytes(), &o)
		if err == nil {
			c.Reply.OK()
		}
		return err
	}
}

func getSet(c *command.Call) error {
	_, err := setWith(c, c.Args.Key(), c.Args.Bytes(), &setOptions{get: true})
	return err
}

// setWith does the work of SET. It replies only for the option GET.
func setWith(c *command.Call, key keyspace.Key, content []byte, o *setOptions) (stored bool, err error) {
	expiry, err := o.lifetime.deadline(c)
	if err != nil {
		return false, err
	}
	met := o.existence.holds(c.Tx, key)
	if met {
		met, err = o.comparison.holds(c.Tx, key)
	}
	if err == nil && met {
		err = c.Tx.Reserve(len(content))
	}
	if err == nil && o.get {
		c.Tx.CountRead(key)
		err = replyString(c, key)
	}
	if err != nil || !met {
		return false, err
	}
	if o.lifetime.timed && c.Tx.Passed(expiry) {
		c.Tx.DeleteAsDel(key)
		return true, nil
	}
	expiry = put(c, key, content, expiry, o.keepTTL())
	c.Tx.Changed(key, str.Type.Event("set"))
	if o.lifetime.timed {
		c.Tx.Notify(key, notify.Expire)
	}
	journalSet(c, key, content, expiry)
	return true, nil
}

// put stores a string, and returns the expiry that it then has.
func put(c *command.Call, key keyspace.Key, content []byte, expiry int64, keepTTL bool) int64 {
	if keepTTL {
		old, _ := c.Tx.Get(key)
		expiry = old.Expiry
	}
	c.Tx.PutString(key, content, expiry)
	return expiry
}

// journalSet records the outcome of a command, with no condition and an absolute expiry.
func journalSet(c *command.Call, key keyspace.Key, content []byte, expiry int64) {
	switch {
	case !c.Tx.Journaling():
	case expiry == 0:
		c.Tx.Journal([]byte("SET"), key.Name, content)
	default:
		c.Tx.Journal([]byte("SET"), key.Name, content, []byte("PXAT"), strconv.AppendInt(nil, expiry, 10))
	}
}
