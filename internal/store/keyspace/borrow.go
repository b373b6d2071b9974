package keyspace

import (
	"sync"
	"time"
)

// A loan is the shards that the token's holder has locked while it waits for the rest. It has not
// used them yet, and may be waiting for a command that lacks the memory of their bitmaps.
type loan struct {
	mu     sync.Mutex // is held while one is borrowed
	shards Shards
}

func (o *loan) offer(shards Shards) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shards = shards
}

// takeLoan reports whether the shard is on offer, with its bitmaps in reach. If so, the loan must be unlocked afterwards.
func (s *Store) takeLoan(shard int) bool {
	if !s.loan.mu.TryLock() {
		return false
	} else if s.loan.shards.has(shard) && s.Busy() == nil && !s.shards[shard].shared() {
		return true
	}
	s.loan.mu.Unlock()
	return false
}

// borrowShard lends do an assistant that holds the shard, unless others keep that for longer than patience,
// which it uses up, or are waiting for room themselves. The Locker may hold any shards, and be in the middle of a command.
func (l *Locker) borrowShard(shard int, patience *time.Duration, do func(helper *Locker)) bool {
	const retry = 50 * time.Microsecond
	helper := l.assistant()
	for helper.borrowing = l.held.has(shard); !helper.borrowing && !helper.tryLock(shard); {
		if helper.borrowing = l.store.takeLoan(shard); helper.borrowing {
			break
		} else if *patience <= 0 || l.store.shards[shard].lacksRoom.Load() {
			return false
		}
		start := time.Now()
		time.Sleep(retry)
		*patience -= time.Since(start)
	}
	if helper.borrowing {
		if helper.held.add(shard); !l.held.has(shard) {
			defer l.store.loan.mu.Unlock()
		}
	}
	l.measureEdits()
	helper.Mode = Replay
	defer func() {
		if helper.borrowing {
			helper.held = Shards{}
		}
		helper.Unlock()
		helper.Mode, helper.borrowing = Primary, false
		l.remeasureEdits()
	}()
	do(helper)
	return true
}
