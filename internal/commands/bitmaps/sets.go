package bitmaps

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/hll"
)

// ReadSet returns the bitmap of a key that must be a set of ids. A refusal names the key.
func ReadSet(c *command.Call, key keyspace.Key) (*bitmap.Bitmap, error) {
	bits, err := c.Tx.Bitmap(key)
	if err != nil {
		return nil, NameWrongType(err, key, "bitmap")
	}
	return bits, refuseSketch(c, key, bits)
}

// CloneSets is CloneKeys for keys that must be sets of ids. A refusal names the key.
func CloneSets(c *command.Call, keys []keyspace.Key, reserve func(int) error) (Sources, error) {
	sources, err := CloneKeys(c, keys, reserve)
	if errors.Is(err, keyspace.ErrWrongType) {
		for _, key := range keys {
			if _, err := c.Tx.Bitmap(key); err != nil {
				return sources, NameWrongType(err, key, "bitmap")
			}
		}
	}
	for i, clone := range sources.Clones {
		if err := refuseSketch(c, keys[i], clone); err != nil {
			sources.Release()
			return Sources{}, err
		}
	}
	return sources, err
}

// NameWrongType adds the key, and what it should have held, to an error about its type.
func NameWrongType(err error, key keyspace.Key, wanted string) error {
	if err != nil && errors.Is(err, keyspace.ErrWrongType) {
		return command.Errorf("%s: '%s' is not a %s", command.ErrWrongType, command.Excerpt(key.Name), wanted)
	}
	return err
}

// refuseSketch fails if a key's string is a HyperLogLog, whose bits would give plausible but
// meaningless counts. A log may hold such a command from an earlier version, and that must replay.
func refuseSketch(c *command.Call, key keyspace.Key, bits *bitmap.Bitmap) error {
	const magic = 'H'<<24 | 'Y'<<16 | 'L'<<8 | 'L'
	if bits.Len() > hll.MaxLen || c.Replaying() {
		return nil
	}
	if bits.Cold() != nil { // the longest sketches are just long enough for that
		if err := bits.Verify(); err != nil {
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
