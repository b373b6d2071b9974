package keyspace

import "math/bits"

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

// Lock waits for the shards. The Tx must hold none.
func (tx *Tx) Lock(shards Shards) {
	for !tx.LockUnlessBusy(shards) && shards != (Shards{}) {
		if tx.store.Torn() {
			tx.acquire(shards, true)
			return
		}
		if opens := tx.store.Busy(); opens != nil {
			<-opens
		}
	}
}

// LockUnlessBusy is Lock that gives up once the store is Busy, even if it needs no shard.
func (tx *Tx) LockUnlessBusy(shards Shards) bool {
	return tx.enter(shards, shards == tx.store.AllShards())
}

// LockToExtend is LockUnlessBusy that allows Extend. It excludes every other Tx that
// has called it, or has locked all shards.
func (tx *Tx) LockToExtend(shards Shards) bool { return tx.enter(shards, true) }

// Extend waits for more shards.
func (tx *Tx) Extend(shards Shards) {
	for i := range shards.each {
		tx.extend(i)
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
		tx.held.add(shard)
	}
}

func (tx *Tx) enter(shards Shards, keepToken bool) bool {
	if tx.held != (Shards{}) || tx.hasToken {
		panic("keyspace: waiting for a shard while holding one could deadlock")
	}
	if tx.acquire(shards, keepToken); tx.store.Busy() != nil {
		tx.release()
		return false
	}
	tx.added = 0
	return true
}

// acquire keeps the rule that prevents deadlock: only the holder of the store's token
// waits while it holds a shard. So a script can lock keys in the order that it meets them.
func (tx *Tx) acquire(shards Shards, keepToken bool) {
	if !keepToken && tx.grab(shards) {
		return
	}
	tx.store.gate.token.Lock()
	tx.hasToken = true
	if tx.Extend(shards); !keepToken {
		tx.dropToken()
	}
}

// grab waits for the first shard, and keeps it only if the others are free.
func (tx *Tx) grab(shards Shards) bool {
	first := true
	for i := range shards.each {
		if mu := &tx.store.shards[i].mu; first {
			mu.Lock()
		} else if !mu.TryLock() {
			tx.release()
			return false
		}
		tx.held.add(i)
		first = false
	}
	return true
}

func (tx *Tx) release() {
	for i := range tx.held.each {
		tx.store.shards[i].mu.Unlock()
	}
	if tx.held = (Shards{}); tx.hasToken {
		tx.dropToken()
	}
}

func (tx *Tx) dropToken() {
	tx.hasToken = false
	tx.store.gate.token.Unlock()
}

// TryLock adds the shard of key to those held, and reports whether the key can be
// used without waiting.
func (tx *Tx) TryLock(key Key) bool {
	return (tx.held.has(key.shard()) || tx.tryLock(key.shard())) && tx.Unfinished(key) == nil
}

func (tx *Tx) tryLock(shard int) bool {
	mu := &tx.store.shards[shard].mu
	if !mu.TryLock() {
		return false
	}
	if tx.store.Busy() != nil {
		mu.Unlock()
		return false
	}
	tx.held.add(shard)
	return true
}

// Unlock journals what was changed, releases every shard, and then computes the
// lazy value that was stored last.
func (tx *Tx) Unlock() {
	tx.Settle()
	if tx.atomic != notAtomic { // a panic has cut it short
		tx.endAtomic()
	}
	if tx.abandoned {
		tx.batch.Reset()
		tx.abandoned = false
	} else if !tx.batch.Empty() && !tx.store.Torn() {
		tx.commit()
	}
	tx.release()
	tx.now = 0
	tx.recent.forget()

	if tx.unwritten != nil {
		tx.writeOut()
	}
	tx.logging.Clear()
	tx.forceLazy()
}

// WithAllShards runs do while nothing else touches the keyspace.
func (s *Store) WithAllShards(do func(*Tx)) {
	tx := s.NewTx()
	tx.Lock(s.AllShards())
	defer tx.Unlock()
	do(tx)
}

// withShard runs do while holding a shard, which it locks unless the Tx has it.
func (tx *Tx) withShard(shard int, do func()) {
	if !tx.held.has(shard) {
		tx.Lock(only(shard))
		defer tx.Unlock()
	}
	do()
}
