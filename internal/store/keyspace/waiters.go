package keyspace

import (
	"container/list"

	"github.com/bitloom/bitloom/internal/types/value"
)

// manyKeys are more than it is worth keeping room for after a wait.
const manyKeys = 256

// A Waiter is a command that waits for a write to one of its keys. Whoever makes that write tries
// the command again before it unlocks, so that no third client can come between.
type Waiter struct {
	// Ready reports whether the value of one of the keys is worth trying the command again for.
	Ready func(value.Object) bool
	// KeyGone, if set, is called when one of the keys may have been deleted, which can happen where no
	// command can be run. It must not block, and must not change while the Waiter is in a queue.
	KeyGone func()
	// Owner is for whoever gets the Waiter from ReadyWaiters.
	Owner  any
	places []place
}

// A queue holds those who wait for one key, in the order in which they came.
type queue struct {
	dbKey
	hash      uint64
	waiters   list.List // of *Waiter
	needKey   int       // how many of them have a KeyGone
	signalled bool
}

type place struct {
	queue   *queue
	element *list.Element
}

// Enqueue puts w in the queues of the keys.
func (l *Locker) Enqueue(w *Waiter, keys []Key) {
	for _, key := range keys {
		s := l.shard(key.shard())
		q := s.queues[dbKey{l.DB, string(key.Name)}]
		if q == nil {
			if q = (&queue{dbKey: dbKey{l.DB, string(key.Name)}, hash: key.hash}); s.queues == nil {
				s.queues = map[dbKey]*queue{}
			}
			s.queues[q.dbKey] = q
			l.store.totals.awaited.Add(1)
		}
		if last := q.waiters.Back(); last == nil || last.Value != w {
			w.places = append(w.places, place{q, q.waiters.PushBack(w)})
			if w.KeyGone != nil {
				l.countNeed(q, 1)
			}
		}
	}
}

// Dequeue takes w out of any queues that it is in. It needs the shards of its keys.
func (l *Locker) Dequeue(w *Waiter) {
	for _, p := range w.places {
		s := l.shard(Key{hash: p.queue.hash}.shard())
		if w.KeyGone != nil {
			l.countNeed(p.queue, -1)
		}
		if p.queue.waiters.Remove(p.element); p.queue.waiters.Len() == 0 {
			delete(s.queues, p.queue.dbKey)
			l.store.totals.awaited.Add(-1)
		}
		if len(w.places) > manyKeys && len(s.queues) == 0 {
			s.queues = nil // a map never shrinks
		}
	}
	w.places = emptied(w.places)
}

func (l *Locker) countNeed(q *queue, change int) {
	before := min(q.needKey, 1)
	q.needKey += change
	l.store.totals.needed.Add(int64(min(q.needKey, 1) - before))
}

// NeededKeys counts the keys whose deletion would end somebody's wait.
func (s *Store) NeededKeys() int64 { return s.totals.needed.Load() }

func emptied[T any](s []T) []T {
	if clear(s); cap(s) > manyKeys {
		return nil
	}
	return s[:0]
}

// Awaited reports whether anyone waits for a key in the shards that are held. A writer
// must then be able to Extend, since a waiter's command may use further shards.
func (l *Locker) Awaited() bool { return l.awaited }

// queueOf returns nil if nobody waits for key.
func (s *shard) queueOf(db int, key Key) *queue {
	if len(s.queues) == 0 {
		return nil
	}
	return s.queues[dbKey{db, string(key.Name)}]
}

func (q *queue) reportKeyGone() {
	if q == nil || q.needKey == 0 {
		return
	}
	for e := q.waiters.Front(); e != nil; e = e.Next() {
		if w := e.Value.(*Waiter); w.KeyGone != nil {
			w.KeyGone()
		}
	}
}

// Wake lets the waiters for key try again, after ChangedQuietly.
func (tx *Tx) Wake(key Key) { tx.signal(tx.shard(key.shard()).queueOf(tx.DB, key)) }

func (tx *Tx) signal(q *queue) {
	if q != nil && !q.signalled {
		q.signalled, tx.ready = true, append(tx.ready, q)
	}
}

// Signalled reports whether a key that somebody waits for has been written.
func (l *Locker) Signalled() bool { return len(l.ready) > 0 }

// ReadyWaiters yields the waiters for whom the writes so far may have something, first come first
// served. The loop may run a waiter's command and Dequeue it, which may make others ready.
func (l *Locker) ReadyWaiters(yield func(*Waiter) bool) {
	defer l.forgetSignals()
	for i := 0; i < len(l.ready); i++ { //nolint:intrange // serving a waiter can make more keys ready
		q := l.ready[i]
		q.signalled = false
		t := &l.shard(Key{hash: q.hash}.shard()).tables[q.db]
		for next := q.waiters.Front(); next != nil; {
			w, e := next.Value.(*Waiter), t.Find([]byte(q.name), q.hash)
			if next = next.Next(); !e.Exists() || l.expired(e.Expiry()) {
				break
			}
			if w.Ready(e.Object()) && !yield(w) {
				return
			}
		}
	}
}

func (tx *Tx) forgetSignals() {
	for _, q := range tx.ready {
		q.signalled = false
	}
	tx.ready = emptied(tx.ready)
}
