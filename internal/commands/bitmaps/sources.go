package bitmaps

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxEagerBytes is the most input that a command combines while it holds its locks.
const maxEagerBytes = 256 << 10

// A short string is quicker to copy and read again than to clone and recognize. The copies of
// one command are limited, so that naming a key many times takes little memory.
const (
	maxShort       = 4 << 10
	maxCopies      = 8 << 10
	maxCopiedBytes = 2 << 20
)

// copies are strings that lie end to end.
type copies struct {
	bytes   []byte
	strings []bitmap.Bitmap
}

var spareCopies = scratch.Pool[copies]{Reset: func(c *copies) {
	clear(c.strings)
	invariants.Poison(c.bytes)
	c.bytes, c.strings = c.bytes[:0], c.strings[:0]
}}

// admits reports whether s is better copied than cloned.
func (c *copies) admits(s *bitmap.Bitmap) bool {
	return s.Len() <= maxShort && len(c.strings) < maxCopies && len(c.bytes)+s.Len() <= maxCopiedBytes
}

func (c *copies) add(s *bitmap.Bitmap) *bitmap.Bitmap {
	start := len(c.bytes)
	c.bytes, c.strings = s.AppendRange(c.bytes, 0, s.Len()), append(c.strings, bitmap.Bitmap{})
	added := &c.strings[len(c.strings)-1]
	added.Wrap(c.bytes[start:])
	return added
}

// Sources are the strings that a command reads, as they were when it ran.
type Sources struct {
	Clones  []*bitmap.Bitmap
	Longest int // in bytes
	copies  *copies
	cloned  map[string]*bitmap.Bitmap // the rest, by key
	budget  *memory.Budget
	size    int // of the data that the clones keep alive, should their keys change
}

// CloneSources reads the remaining arguments as keys. Unless its string is copied, a key is cloned
// once, however often it is named. Beforehand, reserve is asked for the bytes of all the clones so far.
func CloneSources(c *command.Call, reserve func(int) error) (Sources, error) {
	return cloneEach(c, c.Args.Len(), func(int) keyspace.Key { return c.Args.Key() }, reserve)
}

// CloneKeys is CloneSources for keys that have been read.
func CloneKeys(c *command.Call, keys []keyspace.Key, reserve func(int) error) (Sources, error) {
	return cloneEach(c, len(keys), func(i int) keyspace.Key { return keys[i] }, reserve)
}

func cloneEach(c *command.Call, count int, keyAt func(int) keyspace.Key, reserve func(int) error) (Sources, error) {
	s := Sources{copies: spareCopies.Get(), budget: c.Tx.Store().Budget}
	if err := s.read(c, count, keyAt, reserve); err != nil {
		s.Release()
		return Sources{}, err
	}
	return s, nil
}

func (s *Sources) read(c *command.Call, count int, keyAt func(int) keyspace.Key, reserve func(int) error) error {
	const perSource = int(unsafe.Sizeof(bitmap.Bitmap{}) + unsafe.Sizeof(s.Clones[0]))
	headers := count * perSource
	size, granted := headers, headers
	if err := reserve(granted); err != nil {
		return err
	}
	s.Clones = make([]*bitmap.Bitmap, count)
	for i := range s.Clones {
		key := keyAt(i)
		if s.Clones[i] = s.cloned[string(key.Name)]; s.Clones[i] != nil {
			c.CountSource(key)
			continue
		}
		bits, err := c.Tx.SourceBitmap(key)
		if err != nil {
			return err
		}
		copied := s.copies.admits(bits)
		if copied {
			size += bits.Len()
		} else {
			size += bits.CloneSize()
		}
		if size > granted {
			granted = size + min(size/8, memory.SmallAllocation) // asking takes longer than a short copy
			if err := reserve(granted); err != nil {
				return err
			}
		}
		if copied {
			s.Clones[i] = s.copies.add(bits)
		} else {
			s.Clones[i] = s.clone(key, bits)
		}
		s.Longest = max(s.Longest, bits.Len())
	}
	s.retain(headers + len(s.copies.bytes))
	return nil
}

func (s *Sources) clone(key keyspace.Key, bits *bitmap.Bitmap) *bitmap.Bitmap {
	if s.cloned == nil {
		s.cloned = map[string]*bitmap.Bitmap{}
	}
	clone := bits.Clone()
	s.cloned[string(key.Name)] = clone
	s.retain(bits.Size())
	return clone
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
	c.Tx.Changed(destination, str.Type.Event("set"))
	return nil
}

func (s Sources) consume(combine func() *bitmap.Bitmap) *bitmap.Bitmap {
	defer s.Release()
	return combine()
}

func (s Sources) lazy(size int, combine func() *bitmap.Bitmap) *str.Lazy {
	return str.NewLazy(size, func() *bitmap.Bitmap { return s.consume(combine) })
}

func (s *Sources) retain(size int) {
	s.size += size
	s.budget.Retain(int64(size))
}

// Release lets go of the clones. Call it once.
func (s Sources) Release() {
	for _, clone := range s.cloned {
		clone.Release()
	}
	if s.copies != nil {
		spareCopies.Put(s.copies)
	}
	if s.size > 0 {
		s.budget.Retain(-int64(s.size))
	}
}
