package bitmaps

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Replayed is the commands with which Redis 8.12 tells its log and its replicas that a key
// is a Roaring bitmap. Here every bitmap is a string, so they are journalled as SET and BITOP.
// As in Redis, clients cannot send them.
var Replayed = command.Family{Group: "bitmap", ACL: "bitmap", Commands: []command.Command{
	{Name: "bitconvert", Arity: 2, Flags: write, Keys: command.OneKey, Use: command.Edits, Replica: passedOn, Run: bitConvert},
	{Name: "bitroarop", Arity: -4, Flags: write | command.Alone, Keys: afterOperator, Use: command.Overwrites, OtherUse: command.Reads, Replica: passedOn, ReadAhead: command.ReadWhole, Run: bitRoarOp},
}}

// bitConvert leaves a string as it is, and makes a missing key an empty one.
func bitConvert(c *command.Call) error {
	key := c.Args.Key()
	if c.Tx.Exists(key) {
		_, err := c.Tx.Bitmap(key)
		return err
	}
	c.Tx.PutBitmap(key, new(bitmap.Bitmap))
	c.Tx.Changed(key, str.Type.Event("set"))
	c.Tx.Journal([]byte("SET"), key.Name, nil)
	return nil
}

func bitRoarOp(c *command.Call) error {
	if err := bitOp(c); err != nil {
		return err
	}
	c.Tx.Journal(slices.Concat([][]byte{[]byte("BITOP")}, c.Args.All()[1:])...)
	return nil
}
