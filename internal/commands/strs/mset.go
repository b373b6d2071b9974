package strs

import (
	"math"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/str"
)

func mset(c *command.Call) error {
	_, err := setPairs(c, c.Args.Rest(), &setOptions{})
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func msetNX(c *command.Call) error {
	stored, err := setPairs(c, c.Args.Rest(), &setOptions{existence: existence{absent: true}})
	if err == nil {
		c.Reply.Bit(stored)
	}
	return err
}

func msetEx(c *command.Call) error {
	count := int(c.Args.IntIn(1, math.MaxInt32, command.Error("ERR invalid numkeys value")))
	if 2*count > c.Args.Len() {
		return command.Error("ERR wrong number of key-value pairs")
	}
	for range 2 * count {
		c.Args.Bytes()
	}
	const firstPair = 2
	upToOptions, o := c.Args.All()[:firstPair+2*count], parseSetOptions(&c.Args, true)
	stored, err := setPairs(c, upToOptions[firstPair:], &o)
	if err != nil {
		return err
	}
	if stored && o.lifetime.timed && c.Tx.Journaling() {
		expiry, _ := o.lifetime.deadline(c)
		c.Tx.Journal(append(slices.Clip(upToOptions), []byte("PXAT"), strconv.AppendInt(nil, expiry, 10))...)
	}
	c.Reply.Bit(stored)
	return nil
}

// setPairs stores every pair of name and string or, unless the condition holds of all, none.
func setPairs(c *command.Call, pairs [][]byte, o *setOptions) (stored bool, err error) {
	if len(pairs)%2 != 0 {
		return false, c.ArityError()
	}
	expiry, err := o.lifetime.deadline(c)
	if err != nil {
		return false, err
	}
	store, size := c.Tx.Store(), 0
	for pair := range slices.Chunk(pairs, 2) {
		if o.existence.given() && !o.existence.holds(c.Tx, store.Key(pair[0])) {
			return false, nil
		}
		size += len(pair[0]) + len(pair[1])
	}
	if err := c.Tx.Reserve(size); err != nil {
		return false, err
	}
	for pair := range slices.Chunk(pairs, 2) {
		key := store.Key(pair[0])
		if put(c, key, pair[1], expiry, o.keepTTL()); o.lifetime.timed {
			c.Tx.Notify(key, notify.Expire)
		}
		c.Tx.Changed(key, str.Type.Event("set"))
	}
	return true, nil
}
