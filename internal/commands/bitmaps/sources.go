package bitmaps

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxEagerBytes is the most input that a command combines while it holds its locks.
const maxEagerBytes = 256 << 10

// maxTiny is the longest string that is quicker to copy and read again than to recognize.
const maxTiny = 64

func isTiny(s *bitmap.Bitmap) bool { return s.Len() <= maxTiny }

// Sources are the strings that a command reads, as they were when it ran.
type Sources struct {
	Clones  []*bitmap.Bitmap
	Longest int // in bytes
	budget  *memory.Budget
	size    int // of the data that the clones keep alive, should their keys change
}

// CloneSources reads the remaining arguments as keys. Unless its string is tiny, a key is cloned
// once, however often it is named. Beforehand, reserve is asked for the bytes of all the clones so far.
func CloneSources(c *command.Call, reserve func(int) error) (Sources, error) {
	count := c.Args.Len()
	copied := count * (maxTiny + int(unsafe.Sizeof(bitmap.Bitmap{})))
	if err := reserve(copied); err != nil {
		return Sources{}, err
	}
	s := Sources{Clones: make([]*bitmap.Bitmap, count), budget: c.Tx.Store().Budget}
	s.retain(copied)
	byName, tiny, tinyBytes := map[string]*bitmap.Bitmap{}, make([]bitmap.Bitmap, count), make([]byte, 0, 8*count)
	for i := range count {
		key := c.Args.Key()
		c.CountSource(key)
		if s.Clones[i] = byName[string(key.Name)]; s.Clones[i] != nil {
			continue
		}
		bits, err := c.Tx.Bitmap(key)
		if err == nil && !isTiny(bits) {
			copied += bits.CloneSize()
			err = reserve(copied)
		}
		switch start := len(tinyBytes); {
		case err != nil:
			s.Clones = s.Clones[:i]
			s.Release()
			return Sources{}, err
		case isTiny(bits):
			tinyBytes = bits.AppendRange(tinyBytes, 0, bits.Len())
			s.Clones[i] = &tiny[i]
			tiny[i].Wrap(tinyBytes[start:])
		default:
			s.Clones[i] = bits.Clone()
			s.retain(bits.Size())
			byName[string(key.Name)] = s.Clones[i]
		}
		s.Longest = max(s.Longest, bits.Len())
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
	switch {
	case s.Longest == 0:
		s.Release()
		c.Tx.Delete(destination)
		return nil
	case reads <= maxEagerBytes:
		c.Tx.PutBitmap(destination, s.consume(combine))
	default:
		c.Tx.PutLazy(destination, s.lazy(size, combine))
	}
	c.Tx.Changed(destination, "set")
	return nil
}

func (s Sources) consume(combine func() *bitmap.Bitmap) *bitmap.Bitmap {
	defer s.Release()
	return combine()
}

func (s Sources) lazy(size int, combine func() *bitmap.Bitmap) *value.Lazy {
	return value.NewLazy(size, func() *bitmap.Bitmap { return s.consume(combine) })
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
