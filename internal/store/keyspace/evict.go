package keyspace

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
)

const (
	// evictionsPerCall bounds the delay for a client that did not cause the excess.
	evictionsPerCall = 256
	// Redis keeps the runners-up of its samples. More samples do as well, with no shared state.
	samplesFactor = 3
)

// A victim is a key that may be evicted.
type victim struct {
	name     []byte
	db       int
	coldness int64
}

// An evictor works through a Locker of its own, which holds one shard at a time.
type evictor struct {
	tx     *Locker
	policy *policy
	// hurried skips a shard that is locked, for a caller that holds others.
	hurried bool

	evicted, freed int
}

// Evict deletes keys by the policy while the budget is over its limit, and reports
// whether there is room now or will be after further calls. It frees what this Tx
// added when it last held locks, so that no writer outruns it, and beyond that does
// bounded work. The Tx must hold no shard. Only one that Leads evicts, and only
// once no bitmap can go cold instead.
func (l *Locker) Evict() bool {
	if !l.Leads() {
		return true
	}
	if !l.store.Budget.Evictable() || l.store.mayFreeze() {
		return !l.store.Overfull()
	}
	e, owed := l.newEvictor(), l.added
	l.added = 0
	for l.store.Overfull() && l.Leads() && (e.evicted < evictionsPerCall || e.freed < owed) {
		if !e.step() && e.giveUp() {
			return !l.store.Overfull()
		}
	}
	return true
}

// Overfull reports whether there is more data than maxmemory or the machine allows.
func (s *Store) Overfull() bool { return s.Budget.Room(memory.Write) < 0 }

// Full reports whether commands that add data must be refused.
func (s *Store) Full() bool {
	return s.Overfull() && (!s.Budget.Evictable() && !s.mayFreeze() || s.Budget.Room(memory.Loan) < 0)
}

// Full is the Store's, once no more bitmaps can go cold. Others may have taken the room that was made before locking.
func (l *Locker) Full() bool {
	return l.store.Full() && !l.FreezeFor(memory.Write, 0) && l.store.Full()
}

func (tx *Tx) newEvictor() evictor {
	return evictor{tx: tx.assistant(), policy: tx.store.policy.Load()}
}

// hurriedEvictor is for a Tx that holds shards.
func (tx *Tx) hurriedEvictor() evictor {
	e := tx.newEvictor()
	e.hurried = true
	return e
}

// step evicts the coldest key of a sample, and reports whether there was one.
func (e *evictor) step() bool {
	coldest, found := e.sample()
	if found {
		key := e.tx.store.Key(coldest.name)
		e.visit(key.shard(), func() {
			e.tx.DB = coldest.db
			e.evictAround(key, coldest.coldness)
		})
	}
	return found
}

func (e *evictor) visit(shard int, do func()) {
	if e.hurried && e.tx.tryLock(shard) || !e.hurried && e.tx.LockUnlessBusy(only(shard)) {
		defer e.tx.Unlock()
		do()
	}
}

// sample draws a key from each of several shards, and returns the coldest.
func (e *evictor) sample() (coldest victim, found bool) {
	shards, now := e.tx.store.Shards, e.tx.store.Clock().UnixMilli()
	wanted := e.policy.samples * samplesFactor
	for i, first, visits := 0, rand.IntN(shards), max(shards, wanted); wanted > 0 && i < visits; i++ {
		shard := (first + i) % shards
		e.visit(shard, func() {
			tables := e.tx.shard(shard).tables
			if db, ok := e.drawDatabase(tables); ok {
				drawn := e.policy.draw(&tables[db])
				if !e.policy.mayEvict(drawn.Object(), drawn.Expiry()) {
					return
				}
				if coldness := e.policy.coldness(drawn, now); !found || coldness > coldest.coldness {
					coldest, found = victim{drawn.Key(), db, coldness}, true
				}
				wanted--
			}
		})
	}
	return coldest, found
}

// drawDatabase picks one of a shard's tables, in proportion to its candidates.
func (e *evictor) drawDatabase(tables []table.Table) (db int, found bool) {
	total := 0
	for i := range tables {
		if n := e.policy.candidates(&tables[i]); n > 0 {
			if total += n; rand.IntN(total) < n {
				db = i
			}
		}
	}
	return db, total > 0
}

// evictAround evicts key if it is still as cold as the threshold.
//
// A packed key frees nothing until its arena shrinks, so evicting such keys one
// here and one there would empty a tenth of the server before a byte came back.
// Instead, the neighbours that are at least as cold go with it, the coldest first,
// until that one arena shrinks.
func (e *evictor) evictAround(key Key, threshold int64) {
	t := e.tx.table(key)
	entry := t.Find(key.Name, key.hash)
	if !entry.Exists() || !e.tx.Leads() { // the server may just have become a replica
		return
	}
	var victims []victim
	consider := func(entry table.Entry) bool {
		if coldness := e.policy.coldness(entry, e.tx.Now()); coldness >= threshold && e.policy.mayEvict(entry.Object(), entry.Expiry()) {
			victims = append(victims, victim{name: entry.Key(), coldness: coldness})
		}
		return true
	}
	if entry.Object() != nil {
		consider(entry)
	} else {
		entry.Neighbours(consider)
	}
	rand.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] }) // for ties
	slices.SortFunc(victims, func(a, b victim) int { return cmp.Compare(b.coldness, a.coldness) })
	for before := t.Size(); len(victims) > 0 && t.Size() >= before; victims = victims[1:] {
		e.evict(t, e.tx.store.Key(victims[0].name))
	}
	e.freed -= e.tx.grown
}

func (e *evictor) evict(t *table.Table, key Key) {
	tx := e.tx
	tx.delete(key)
	before := t.Size()
	t.Trim(key.hash)
	tx.grown += t.Size() - before
	tx.pending.Evicted++
	tx.record([]byte("DEL"), key.Name)
	tx.announce(key, notify.Evicted)
	e.evicted++
}

// giveUp reports whether no key at all can be evicted. If so, the budget refuses
// writes, and nobody looks again until such a key is stored.
func (e *evictor) giveUp() bool {
	if !e.tx.LockUnlessBusy(e.tx.store.AllShards()) {
		return true // for now, so that SCRIPT KILL gets through
	}
	defer e.tx.Unlock()
	for i := range e.tx.store.shards {
		tables := e.tx.shard(i).tables
		for db := range tables {
			if e.policy.findsVictim(&tables[db]) {
				return false
			}
		}
	}
	e.tx.store.setEvictable(e.policy, false)
	e.tx.store.RetryFreezing()
	return true
}

// setEvictable tells the budget what was found out under p, unless p has been replaced.
func (s *Store) setEvictable(p *policy, can bool) {
	s.policyMu.Lock()
	defer s.policyMu.Unlock()
	if s.policy.Load() == p {
		s.Budget.SetEvictable(can)
	}
}
