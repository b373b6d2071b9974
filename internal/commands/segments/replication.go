package segments

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// fieldsPerCommand keeps a BITFIELD short, since each of its offsets takes four arguments.
const fieldsPerCommand = 1024

// asBitField restates a command that gives each of its offsets the same bit.
func asBitField(bit string) *command.Replication {
	set, width, value := []byte("SET"), []byte("u1"), []byte(bit)
	fieldLen := len(resp.AppendCommand(nil, set, width, []byte("4294967295"), value))
	return &command.Replication{Needs: feature.Extensions, Restate: func(c *command.Call) error {
		name, offsets := c.Args.All()[1], c.Args.All()[2:]
		if err := c.Tx.Hold(len(offsets) * fieldLen); err != nil {
			return err
		}
		bits, _ := c.Tx.Bitmap(c.Tx.Store().Key(name))
		relay := func() {
			args := [][]byte{[]byte("BITFIELD"), name}
			for some := range slices.Chunk(offsets, fieldsPerCommand) {
				args = args[:2]
				for _, offset := range some {
					if at, _ := resp.ParseInt(offset); at/8 < int64(bits.Len()) { // BITFIELD would grow the string
						args = append(args, set, width, offset, value)
					}
				}
				c.Tx.Relay(args...)
			}
		}
		if len(offsets) > fieldsPerCommand {
			c.Tx.Atomically(relay)
		} else {
			relay()
		}
		return nil
	}}
}
