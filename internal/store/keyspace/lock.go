package keyspace

import (
	"math/bits"
	"runtime"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/clock"
)

// Shards is a set of shards to lock. The zero value is empty.
type Shards [MaxShards / 64]uint64

// Add adds the shard of key.
func (s *Shards) Add(key Key) { s.add(key.shard()) }

func (s *Shards) add(shard int)      { s[uint8(shard)/64] |= 1 << (uint8(shard) % 64) }
func (s *Shards) has(shard int) bool { return s[uint8(shard)/64]&(1<<(uint8(shard)%64)) != 0 }

func only(shard int) (s Shards) {
	s.add(shard)
	return s
}

func (s *Shards) each(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// AllShards returns the set of all the store's shards.
func (s *Store) AllShards() (all Shards) {
	for i := 0; i < len(s.shards); i += 64 {
		all[i/64] = 1<<min(len(s.shards), 64) - 1
	}
	return all
}

// Lock waits for the shards. The Locker must hold none.
func (l *Locker) Lock(shards Shards) {
	for !l.LockUnlessBusy(shards) && shards != (Shards{}) {
		if l.store.Torn() {
			l.acquire(shards, true)
			return
		}
		if opens := l.store.Busy(); opens != nil {
			<-opens
		}
	}
}

// LockUnlessBusy is Lock that gives up once the store is Busy, even if it needs no shard.
func (l *Locker) LockUnlessBusy(shards Shards) bool {
	return l.enter(shards, shards == l.store.AllShards())
}

// LockToExtend is LockUnlessBusy that allows Extend. It excludes every other Locker that
// has called it, or has locked all shards.
func (l *Locker) LockToExtend(shards Shards) bool { return l.enter(shards, true) }

// Extend waits for more shards.
func (l *Locker) Extend(shards Shards) {
	for i := range shards.each {
		l.extend(i)
	}
}

// ExtendTo is Extend for the shard of one key.
func (tx *Tx) ExtendTo(key Key) { tx.extend(key.shard()) }

func (tx *Tx) extend(shard int) {
	if !tx.hasToken {
		panic("keyspace: waiting for a shard without the token could deadlock")
	}
	if !tx.held.has(shard) {
		tx.store.shards[shard].mu.Lock()
		tx.noteHeld(shard)
	}
}

func (l *Locker) enter(shards Shards, keepToken bool) bool {
	if l.held != (Shards{}) || l.hasToken {
		panic("keyspace: waiting for a shard while holding one could deadlock")
	}
	if l.acquire(shards, keepToken); l.store.Busy() != nil {
		l.release()
		return false
	}
	l.added = 0
	return true
}

// acquire keeps the rule that prevents deadlock: only the holder of the store's token
// waits while it holds a shard. So a script can lock keys in the order that it meets them.
func (l *Locker) acquire(shards Shards, keepToken bool) {
	if !keepToken && l.grab(shards) {
		return
	}
	l.store.gate.token.Lock()
	l.hasToken = true
	for i := range shards.each {
		if mu := &l.store.shards[i].mu; !mu.TryLock() {
			l.store.loan.offer(l.held)
			mu.Lock()
			l.store.loan.offer(Shards{})
		}
		l.noteHeld(i)
	}
	if !keepToken {
		l.dropToken()
	}
}

// grab waits for the first shard, and keeps it only if the others are free.
func (l *Locker) grab(shards Shards) bool {
	first := true
	for i := range shards.each {
		if mu := &l.store.shards[i].mu; first {
			spinThenLock(mu)
		} else if !mu.TryLock() {
			l.release()
			return false
		}
		l.noteHeld(i)
		first = false
	}
	return true
}

// maxSpin is a little more than a run of quick commands takes. A mutex gives up spinning much sooner,
// and waking its waiter then takes so long that two cores would be slower than one on a hot key.
const maxSpin = 20 * time.Microsecond

var manyCores = runtime.GOMAXPROCS(0) > 1

func spinThenLock(mu *sync.Mutex) {
	if mu.TryLock() {
		return
	}
	for start := clock.Now(); manyCores && clock.Now().Since(start) < maxSpin; {
		if mu.TryLock() {
			return
		}
	}
	mu.Lock()
}

func (tx *Tx) noteHeld(shard int) {
	tx.held.add(shard)
	tx.awaited = tx.awaited || len(tx.store.shards[shard].queues) > 0
}

func (l *Locker) release() {
	l.ForgetLookups()
	for i := range l.held.each {
		l.store.shards[i].mu.Unlock()
	}
	if l.held, l.awaited = (Shards{}), false; l.hasToken {
		l.dropToken()
	}
}

func (l *Locker) dropToken() {
	l.hasToken = false
	l.store.gate.token.Unlock()
}

// TryLock adds the shard of key to those held, and reports whether the key can be
// used without waiting.
func (l *Locker) TryLock(key Key) bool {
	return (l.held.has(key.shard()) || l.tryLock(key.shard())) && l.Unfinished(key) == nil
}

// TryLockAll is TryLock for shards. It keeps those that it gets.
func (l *Locker) TryLockAll(shards Shards) bool {
	for i := range shards {
		shards[i] &^= l.held[i]
	}
	for i := range shards.each {
		if !l.tryLock(i) {
			return false
		}
	}
	return true
}

// TryToken reports whether Extend is allowed, having made it so if that takes no waiting.
func (l *Locker) TryToken() bool {
	if !l.hasToken && l.store.gate.token.TryLock() {
		if l.hasToken = true; l.store.Busy() != nil {
			l.dropToken()
		}
	}
	return l.hasToken
}

func (l *Locker) tryLock(shard int) bool {
	mu := &l.store.shards[shard].mu
	if !mu.TryLock() {
		return false
	}
	if l.store.Busy() != nil {
		mu.Unlock()
		return false
	}
	l.noteHeld(shard)
	return true
}

// Unlock journals what was changed, releases every shard, and then computes the
// lazy value that was stored last.
func (l *Locker) Unlock() {
	l.Settle()
	if l.atomic != notAtomic { // a panic has cut it short
		l.endAtomic()
	}
	if l.abandoned {
		l.batch.Reset()
		l.abandoned = false
	} else if !l.batch.Empty() && !l.store.Torn() {
		l.commit()
	}
	l.publishTally()
	if len(l.ready) > 0 {
		l.forgetSignals()
	}
	l.release()
	l.now = 0

	if l.unwritten != nil {
		l.writeOut()
	}
	l.logging.Clear()
	l.forceLazy()
}

// WithAllShards runs do while nothing else touches the keyspace.
func (s *Store) WithAllShards(do func(*Tx)) {
	l := s.NewLocker()
	l.Lock(s.AllShards())
	defer l.Unlock()
	do(&l.Tx)
}

// withShard runs do while holding a shard, which it locks unless the Locker has it.
func (l *Locker) withShard(shard int, do func()) {
	if !l.held.has(shard) {
		l.Lock(only(shard))
		defer l.Unlock()
	}
	do()
}
