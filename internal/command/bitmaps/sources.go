package bitmaps

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxEagerBytes is the most input that a command combines while it holds its locks.
const maxEagerBytes = 256 << 10

// Sources are the strings that a command reads, as they were when it ran.
type Sources struct {
	Clones  []*bitmap.Bitmap
	Longest int // in bytes
	budget  *memory.Budget
	size    int // of the data that the clones keep alive, should their keys change
}

// CloneSources reads the remaining arguments as keys. A key is cloned once, however
// often it is named. Before each, reserve is asked for the bytes of all the clones so far.
func CloneSources(c *command.Call, reserve func(int) error) (Sources, error) {
	s := Sources{Clones: make([]*bitmap.Bitmap, 0, c.Args.Len()), budget: c.Tx.Store().Budget}
	byName, copied := map[string]*bitmap.Bitmap{}, 0
	for c.Args.More() {
		key := c.Args.Key()
		c.CountSource(key)
		clone := byName[string(key.Name)]
		if clone == nil {
			bits, err := c.Tx.Bitmap(key)
			if err == nil {
				copied += bits.CloneSize()
				err = reserve(copied)
			}
			if err != nil {
				s.Release()
				return Sources{}, err
			}
			clone = bits.Clone()
			s.retain(bits.Size())
			byName[string(key.Name)] = clone
		}
		s.Clones = append(s.Clones, clone)
		s.Longest = max(s.Longest, clone.Len())
	}
	return s, nil
}

// Store makes destination hold what combine makes of s in at most size bytes, or deletes
// it if all of s are empty, and releases s. If combine reads many bytes, it is left for Unlock.
func (s Sources) Store(c *command.Call, destination keyspace.Key, size, reads int, combine func() *bitmap.Bitmap) error {
	if err := c.Tx.Reserve(size); err != nil {
		s.Release()
		return err
	}
	s.retain(size) // the result, too, outlives a flush
	compute := func() *bitmap.Bitmap {
		defer s.Release()
		return combine()
	}
	switch {
	case s.Longest == 0:
		s.Release()
		c.Tx.Delete(destination)
		return nil
	case reads <= maxEagerBytes:
		c.Tx.PutBitmap(destination, compute())
	default:
		c.Tx.PutLazy(destination, value.NewLazy(size, compute))
	}
	c.Tx.Changed(destination, "set")
	return nil
}

func (s *Sources) retain(size int) {
	s.size += size
	s.budget.Retain(int64(size))
}

// Release lets go of the clones.
func (s Sources) Release() {
	for _, clone := range s.Clones {
		clone.Release()
	}
	if s.size > 0 {
		s.budget.Retain(-int64(s.size))
	}
}
