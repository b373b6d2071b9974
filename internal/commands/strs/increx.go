package strs

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
)

type incrOptions struct {
	float, saturate, onlyFirstExpiry bool
	by, lower, upper                 []byte // nil if not given
	lifetime                         lifetime
}

var one = []byte("1")

// parse reads one option. Unlike SET's, none may be repeated.
func (o *incrOptions) parse(args *command.Args) {
	switch {
	case o.by == nil && args.Word("BYINT"):
		o.by = args.Bytes()
		integers.number(args, "Increment", o.by)
	case o.by == nil && args.Word("BYFLOAT"):
		o.by, o.float = args.Bytes(), true
		if floats.number(args, "Increment", o.by).IsInf() {
			args.Fail(command.Error("ERR BYFLOAT increment cannot be Infinity"))
		}
	case o.lower == nil && args.Word("LBOUND"):
		o.lower = args.Bytes()
	case o.upper == nil && args.Word("UBOUND"):
		o.upper = args.Bytes()
	case !o.saturate && args.Word("SATURATE"):
		o.saturate = true
	case !o.onlyFirstExpiry && args.Word("ENX"):
		o.onlyFirstExpiry = true
	case o.lifetime.given() || !o.lifetime.parse(args, "PERSIST"):
		args.Fail(command.ErrSyntax)
	}
	if o.onlyFirstExpiry && o.lifetime.other {
		args.Fail(command.ErrSyntax)
	}
}

func incrEx(c *command.Call) error {
	key, o := c.Args.Key(), incrOptions{}
	for c.Args.More() {
		o.parse(&c.Args)
	}
	if o.by == nil {
		o.by = one
	}
	if o.float {
		return floats.increment(c, key, &o)
	}
	return integers.increment(c, key, &o)
}

func (a *arithmetic[T]) increment(c *command.Call, key keyspace.Key, o *incrOptions) error {
	lower, upper := a.bounds(&c.Args, o)
	if o.onlyFirstExpiry && !o.lifetime.timed {
		c.Args.Fail(command.Error("ERR ENX flag requires an expiration"))
	}
	deadline, err := o.lifetime.deadline(c)
	if err != nil {
		return err
	}
	old, err := a.stored(c, key)
	if err != nil {
		return err
	}
	sum, within := a.addWithin(old, a.number(&c.Args, "Increment", o.by), lower, upper)
	if !within && !o.saturate {
		sum = old
	}
	applied, fits := a.sub(sum, old)
	if !fits {
		return command.Errorf("ERR applied increment would %s", a.overflow)
	}
	if within || o.saturate {
		o.store(c, key, a.text(c.Tx, sum), a.event, deadline)
	}
	c.Reply.Array(2)
	a.reply(c, sum)
	a.reply(c, applied)
	return nil
}

func (a *arithmetic[T]) bounds(args *command.Args, o *incrOptions) (lower, upper T) {
	lower, upper = a.least, a.most
	if o.lower != nil {
		lower = a.number(args, "LBOUND", o.lower)
	}
	if o.upper != nil {
		upper = a.number(args, "UBOUND", o.upper)
	}
	if a.compare(lower, upper) > 0 {
		args.Fail(command.Error("ERR LBOUND can't be greater than UBOUND"))
	}
	return lower, upper
}

func (a *arithmetic[T]) stored(c *command.Call, key keyspace.Key) (T, error) {
	text, err := numeral(c.Tx, key)
	if err != nil {
		return a.zero, err
	}
	n := a.number(&c.Args, "value", text)
	if a.infinite(n) {
		return n, command.Error("ERR value cannot be Infinity")
	}
	return n, c.Args.Err()
}

// addWithin returns the sum or, if that is out of bounds, the bound that it passed.
func (a *arithmetic[T]) addWithin(old, by, lower, upper T) (sum T, within bool) {
	sum, fits := a.add(old, by)
	switch {
	case fits && a.compare(sum, upper) > 0, !fits && a.compare(by, a.zero) > 0:
		return upper, false
	case !fits || a.compare(sum, lower) < 0:
		return lower, false
	}
	return sum, true
}

func (o *incrOptions) store(c *command.Call, key keyspace.Key, text []byte, event string, deadline int64) {
	old, _ := c.Tx.Get(key)
	expires := o.lifetime.timed && (!o.onlyFirstExpiry || old.Expiry == 0)
	if expires && c.Tx.Passed(deadline) {
		c.Tx.DeleteAsDel(key)
		return
	}
	expiry := c.Tx.UpdateString(key, text)
	c.Tx.Changed(key, str.Type.Event(event))
	switch {
	case expires:
		expiry = deadline
		c.Tx.SetExpiry(key, expiry)
		c.Tx.Notify(key, notify.Expire)
	case o.lifetime.other && expiry != 0:
		expiry = 0
		c.Tx.SetExpiry(key, expiry)
		c.Tx.Notify(key, notify.Persist)
	}
	journalSet(c, key, text, expiry)
}
