// Package restate relays the result of a write as RESTORE, for replicas that cannot run the write itself.
package restate

import (
	"cmp"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/persist/rdb"
)

// Extension is for a write that only Bitloom has, and that changes only its first key.
var Extension = &command.Replication{Needs: feature.Extensions, Restate: FirstKey}

// Stored is for a command whose result servers may differ on. It is stored under the key whose
// index destinationAt returns, unless that is zero.
func Stored(destinationAt func(args [][]byte) int) *command.Replication {
	return &command.Replication{
		Ambiguous: func(args [][]byte) bool { return destinationAt(args) > 0 },
		Restate:   func(c *command.Call) error { return Key(c, c.Args.All()[destinationAt(c.Args.All())]) },
	}
}

// FirstKey relays what the command's first key now holds.
func FirstKey(c *command.Call) error { return Key(c, c.Args.All()[c.Command.Keys.First]) }

// AllKeys relays what each of the command's keys now holds, as one transaction.
func AllKeys(c *command.Call) (err error) {
	args := c.Args.All()
	c.Tx.Atomically(func() {
		for i := range c.Command.Keys.Indexes(args) {
			err = cmp.Or(err, Key(c, args[i]))
		}
	})
	return err
}

// Key relays what a key now holds.
func Key(c *command.Call, name []byte) error {
	item, found := c.Tx.GetNoStats(c.Tx.Store().Key(name))
	if !found {
		c.Tx.Relay([]byte("DEL"), name)
		return nil
	}
	payload := heldBuffer{call: c}
	if err := rdb.WriteReplicaPayload(&payload, item); err != nil {
		return err
	}
	c.Tx.Relay([]byte("RESTORE"), name, strconv.AppendInt(nil, item.Expiry, 10), payload.bytes, []byte("REPLACE"), []byte("ABSTTL"))
	return nil
}

// A heldBuffer asks for its memory as it grows, and for that of one copy.
type heldBuffer struct {
	call  *command.Call
	bytes []byte
}

func (b *heldBuffer) Write(p []byte) (int, error) {
	if err := b.call.Tx.Hold((len(b.bytes) + len(p)) * 5 / 2); err != nil {
		return 0, err
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
