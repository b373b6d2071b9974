package keyspace

import (
	"errors"

	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Reserve asks for n bytes that the command is about to allocate for data.
func (tx *Tx) Reserve(n int) error {
	if n < memory.SmallAllocation {
		return nil
	}
	tx.Settle()
	return tx.ReserveUpTo(n)
}

// ReserveUpTo is Reserve for a value that is being built, and will soon take total bytes in all.
// Settle comes before its first call.
func (tx *Tx) ReserveUpTo(total int) error {
	more, budget := int64(total-tx.reserved), tx.store.Budget
	if more <= 0 {
		return nil
	}
	purpose := memory.Write
	evicts := budget.Evictable() && more <= budget.Room(memory.Write)+budget.Data()-int64(tx.reserved)
	if tx.atomic != notAtomic {
		purpose = memory.Transaction
	} else if evicts {
		purpose = memory.Loan
	}
	take := func(p memory.Purpose) error { return budget.Take(p, more) }
	err := tx.ask(purpose, int(more), take)
	if evicts && tx.Leads() {
		for e := tx.hurriedEvictor(); err != nil && more > budget.Room(purpose) && e.step(); {
			err = take(purpose)
		}
	}
	if err == nil {
		tx.reserved = total
	}
	return err
}

// Hold asks for memory that the command needs only until it ends, total bytes in all. Unlike
// Reserve, it lets a server that is full of data answer.
func (tx *Tx) Hold(total int) error {
	if total < tx.work.Size()+memory.SmallAllocation {
		return nil
	}
	return tx.locker.Grow(&tx.work, total-tx.work.Size())
}

// Grow adds n bytes to a buffer that the commands of tx need.
func (l *Locker) Grow(b *memory.Buffer, n int) error {
	return l.ask(b.Purpose, n, func(p memory.Purpose) error {
		b.Purpose = p
		return b.Grow(n)
	})
}

// Reallocate is Grow for a buffer that is copied when it grows.
func (l *Locker) Reallocate(b *memory.Buffer, size int) error {
	return l.ask(b.Purpose, size, func(p memory.Purpose) error {
		b.Purpose = p
		return b.Reallocate(size)
	})
}

// Ask returns nil if there is room for n more bytes, and counts none.
func (tx *Tx) Ask(purpose memory.Purpose, n int) error {
	return tx.ask(purpose, n, func(p memory.Purpose) error { return tx.store.Budget.Ask(p, int64(n)) })
}

// ask puts a request for n bytes, and moves bitmaps to disk before it gives up. A replay does in seconds what took
// the original hours, so the bitmaps that upkeep had packed by then may still be loose. It packs them first.
func (tx *Tx) ask(purpose memory.Purpose, n int, request func(memory.Purpose) error) error {
	const attempts = 4 // others may take the room that has been made
	if tx.Mode == Replay {
		purpose = memory.Replay
	}
	err := request(purpose)
	if err != nil && tx.Mode == Replay {
		tx.locker.Compact()
		err = request(purpose)
	}
	for i := 0; err != nil && i < attempts && !errors.Is(err, memory.ErrRetained) && tx.locker.FreezeFor(purpose, n); i++ {
		err = request(purpose)
	}
	return err
}

// Compact gives every bitmap and table its smallest form at once. If the Tx holds shards, it passes over
// those that others hold.
func (l *Locker) Compact() {
	l.measureEdits()
	helper, holds := l.assistant(), l.held != Shards{}
	helper.Mode = Replay
	defer func() { helper.Mode = Primary }()
	for shard := range l.store.shards {
		switch {
		case l.held.has(shard):
			helper.held.add(shard)
			helper.compactShard(shard)
			helper.held = Shards{}
		case !holds || helper.tryLock(shard):
			helper.withShard(shard, func() { helper.compactShard(shard) })
		}
		helper.Unlock()
	}
	l.remeasureEdits()
}

func (l *Locker) compactShard(shard int) {
	for db := range l.store.Databases {
		var names [][]byte
		for e := range l.shard(shard).tables[db].All {
			if isPackable(e.Object()) {
				names = append(names, e.Key())
			}
		}
		l.DB = db
		before := measureOf(&l.shard(shard).tables[db])
		before.table.TrimAll() // as eviction did, which a log shows as plain deletes
		l.account(before)
		for _, name := range names {
			key := l.store.Key(name)
			t, e, _ := l.find(key)
			_, object := l.edit(t, e, key)
			for more := true; more; {
				more = object.Type().Packing.Step(object)
				if more {
					l.Settle()
					l.roomToPack(object) // has the old form collected, if the heap is full
				}
			}
			l.End(nil)
		}
	}
}

func isPackable(o value.Object) bool {
	return o != nil && o.Type().Packing != nil && o.Type().Packing.Possible(o)
}

// roomToPack reports whether a step's new form fits beside the old one, which a snapshot may keep.
func (tx *Tx) roomToPack(o value.Object) bool {
	return tx.store.Budget.Ask(memory.Output, int64(min(o.Size(), bitmap.RepackLen))) == nil
}

func (tx *Tx) assistant() *Locker {
	if tx.helper == nil {
		tx.helper = tx.store.NewLocker()
	}
	return tx.helper
}
