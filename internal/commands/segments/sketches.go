package segments

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/hll"
)

// refuseSketch fails if a key's string is a HyperLogLog, whose bits would give plausible but
// meaningless counts. A log may hold such a command from an earlier version, and that must replay.
func refuseSketch(c *command.Call, key keyspace.Key, bits *bitmap.Bitmap) error {
	const magic = 'H'<<24 | 'Y'<<16 | 'L'<<8 | 'L'
	if bits.Len() > hll.MaxLen || c.Replaying() {
		return nil
	}
	if bits.Cold() != nil { // the longest sketches are just long enough for that
		if err := bitmap.Try(func() { bits.ReadAhead(0, bits.Len()) }); err != nil {
			return command.Unreadable(key.Name, err)
		}
	}
	if bits.Field(0, 32) != magic {
		return nil
	}
	if _, err := hll.Parse(bits.AppendRange(nil, 0, bits.Len())); err == nil {
		return command.Errorf("WRONGTYPE '%s' is a HyperLogLog, not a bitmap: use the PF commands", command.Excerpt(key.Name))
	}
	return nil
}
