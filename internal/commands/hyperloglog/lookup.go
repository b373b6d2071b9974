package hyperloglog

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/hll"
)

const (
	errNotSketch command.Error = "WRONGTYPE Key is not a valid HyperLogLog string value."
	errCorrupt   command.Error = "INVALIDOBJ Corrupted HLL object detected"
)

// read returns the sketch that key holds, or nil if there is no such key.
func read(tx *keyspace.Tx, key keyspace.Key) (*hll.Sketch, error) {
	held, _, err := keyspace.Read[str.HLL](tx, key)
	if err != nil {
		return parse(tx, key)
	}
	return held.Sketch, nil
}

// edit is read for a sketch that may be changed.
func edit(tx *keyspace.Tx, key keyspace.Key) (*hll.Sketch, error) {
	held, _, err := keyspace.Edit[str.HLL](tx, key)
	if err != nil {
		return parse(tx, key)
	}
	return held.Sketch, nil
}

// editOrCreate returns the sketch that key holds, ready to grow.
func editOrCreate(c *command.Call, key keyspace.Key) (sketch *hll.Sketch, created bool, err error) {
	if sketch, err = edit(c.Tx, key); err != nil {
		return nil, false, err
	}
	if created = sketch == nil; created {
		sketch = hll.New()
		c.Tx.Put(key, keyspace.Item{Object: str.HLL{Sketch: sketch}})
	}
	sketch.SetSparseLimit(c.Settings().HLLSparseMaxBytes)
	return sketch, created, nil
}

// parse turns the string that key holds into a sketch, which stays in its place.
func parse(tx *keyspace.Tx, key keyspace.Key) (*hll.Sketch, error) {
	head, err := headOf(tx, key)
	if err != nil {
		return nil, err
	}
	sketch, err := hll.Parse(head)
	switch {
	case errors.Is(err, hll.ErrNotSketch):
		return nil, errNotSketch
	case err != nil:
		return nil, errCorrupt
	}
	// A string of mostly zeros is far smaller than its sketch, and even reads come here.
	if tx.Settle(); tx.Ask(memory.Loan, sketch.Size()) != nil {
		return nil, command.ErrOOM
	}
	tx.Reencode(key, str.HLL{Sketch: sketch})
	return sketch, nil
}

// headOf returns as much of a string as it takes to tell whether it is a sketch.
func headOf(tx *keyspace.Tx, key keyspace.Key) ([]byte, error) {
	s, err := tx.Bitmap(key)
	if err != nil {
		return nil, err
	}
	return s.AppendRange(nil, 0, min(s.Len(), hll.MaxLen+1)), nil
}

func readHead(s *bitmap.Bitmap, _ *command.Args) { s.ReadAhead(0, hll.MaxLen+1) }
