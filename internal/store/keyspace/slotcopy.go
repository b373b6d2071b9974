package keyspace

import (
	"errors"
	"iter"
	"sync"

	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// changeCost is about what noting a changed key holds, besides its name.
	changeCost = 96
	// A SlotCopy takes at most so many keys under one lock, and no more once it has cloned so many bytes.
	keysPerFetch, clonedPerFetch = 1024, 1 << 20
)

// ErrFlushed reports that a whole database has been emptied or replaced under some long work.
var ErrFlushed = errors.New("the database was flushed meanwhile")

// Flushes counts how often a database has been emptied or replaced.
func (s *Store) Flushes() int64 { return s.flushes.Load() }

// A SlotCopy reads the keys of some slots while clients go on changing them: all of them once, and then
// those that have changed, as often as its owner likes. It holds only a few values at a time, as clones.
type SlotCopy struct {
	locker  *Locker
	has     func(slot int) bool
	shards  Shards
	flushes int64
	changed [MaxShards]map[string]struct{} // each under its shard's lock

	mu     sync.Mutex
	memory memory.Buffer // of changed
	err    error
}

// A Copied is the state of a key. It is valid only during the visit that is given it.
type Copied struct {
	Name  []byte
	Item  Item
	Found bool
}

// CopySlots starts noting changes to the slots, for which has is true. A store has one open SlotCopy at a time.
func (s *Store) CopySlots(slots iter.Seq[int], has func(slot int) bool) *SlotCopy {
	c := &SlotCopy{locker: s.NewLocker(), has: has, shards: s.ShardsOfSlots(slots), memory: s.Budget.NewBuffer(memory.Output)}
	c.locker.Mode = Frozen
	c.Exclusively(func() {
		c.flushes = s.Flushes()
		s.slots.copying.Store(c)
	})
	return c
}

// Exclusively runs do while no command is using any of the slots.
func (c *SlotCopy) Exclusively(do func()) {
	c.locker.Lock(c.shards)
	defer c.locker.Unlock()
	do()
}

// Close ends the noting of changes.
func (c *SlotCopy) Close() {
	c.Exclusively(func() { c.locker.store.slots.copying.Store(nil) })
	c.memory.Clear()
}

// noteChange tells any SlotCopy of a change to key.
func (tx *Tx) noteChange(key Key) {
	if c := tx.store.slots.copying.Load(); c != nil {
		c.note(key)
	}
}

func (c *SlotCopy) note(key Key) {
	changed := &c.changed[key.shard()]
	if !c.shards.has(key.shard()) || !c.has(key.Slot()) {
		return
	} else if _, noted := (*changed)[string(key.Name)]; noted {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = c.memory.Grow(changeCost + len(key.Name))
	}
	if c.err == nil {
		if *changed == nil {
			*changed = map[string]struct{}{}
		}
		(*changed)[string(key.Name)] = struct{}{}
	}
}

// All visits every key.
func (c *SlotCopy) All(visit func(Copied) error) error {
	for shard := range c.shards.each {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			var names [][]byte
			c.locker.withShard(shard, func() { names, cursor = c.locker.namesInSegment(shard, cursor, c.has) })
			if err := c.visit(shard, names, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Changed visits and counts the keys that have changed since it last did, or since CopySlots. If it
// has missed a change, it fails.
func (c *SlotCopy) Changed(visit func(Copied) error) (count int, err error) {
	for shard := range c.shards.each {
		var changed map[string]struct{}
		c.locker.withShard(shard, func() { changed, c.changed[shard] = c.changed[shard], nil })
		names, size := make([][]byte, 0, len(changed)), 0
		for name := range changed {
			names, size = append(names, []byte(name)), size+changeCost+len(name)
		}
		if err := c.visit(shard, names, visit); err != nil {
			return 0, err
		}
		count += len(names)
		c.mu.Lock()
		c.memory.Release(size)
		c.mu.Unlock()
	}
	if c.locker.store.Flushes() != c.flushes {
		return 0, ErrFlushed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return count, c.err
}

func (c *SlotCopy) visit(shard int, names [][]byte, visit func(Copied) error) (err error) {
	budget := c.locker.store.Budget
	for len(names) > 0 && err == nil {
		fetched, cloned := c.fetch(shard, names[:min(len(names), keysPerFetch)])
		budget.Retain(cloned)
		for _, key := range fetched {
			if err == nil {
				err = visit(key)
			}
			if key.Item.Object != nil {
				key.Item.Object.Release()
			}
		}
		budget.Retain(-cloned)
		names = names[len(fetched):]
	}
	return err
}

// fetch returns at least the first of the keys, and the size of its clones.
func (c *SlotCopy) fetch(shard int, names [][]byte) (fetched []Copied, cloned int64) {
	l := c.locker
	l.Lock(only(shard))
	defer l.Unlock()
	defer l.End(nil)
	fetched = make([]Copied, 0, len(names))
	var packed []byte
	for i := 0; i < len(names) && cloned < clonedPerFetch; i++ {
		item, found := l.GetNoStats(l.store.Key(names[i]))
		if item.Object != nil {
			item.Object, cloned = item.Object.Clone(), cloned+int64(item.Object.Size())
		} else {
			packed = append(packed, item.Bytes...)
			item.Bytes = packed[len(packed)-len(item.Bytes):]
		}
		fetched = append(fetched, Copied{names[i], item, found})
	}
	return fetched, cloned
}
