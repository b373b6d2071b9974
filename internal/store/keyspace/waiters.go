package keyspace

import (
	"container/list"
	"slices"
	"sync"

	"github.com/bitloom/bitloom/internal/types/value"
)

// manyKeys are more than it is worth keeping room for after a wait.
const manyKeys = 256

// A waiter is the state of a Tx whose command waits for keys.
//
// Such a Tx is lent out. Whoever creates one of the keys unlocks, borrows the Tx and tries
// its command again. So a waiter needs no goroutine, and is served before the creator's
// next command.
type waiter struct {
	places []place
	room   [2]place // for the usual few keys
	client Retrier
	user   sync.Mutex // held by whoever uses the Tx, for as long as it has places
	lent   bool
}

// A Retrier is the owner of a Tx that waits.
type Retrier interface {
	// Retry is called by a borrower. It must StopWaiting, unless the command finds nothing.
	Retry()
}

type place struct {
	queue   *queue
	element *list.Element
}

// Wait queues tx for any of the keys to hold the named type, and Lend must soon follow.
func (tx *Tx) Wait(typeName string, keys []Key, client Retrier) {
	w := &tx.waiter
	w.user.Lock()
	w.client, w.places = client, w.room[:0]
	for _, key := range keys {
		s := tx.shard(key.shard())
		if s.queues == nil {
			s.queues = queues{}
		}
		q := s.queues.findOrAdd(tx.DB, key, typeName)
		if last := q.waiters.Back(); last == nil || last.Value != tx {
			w.places = append(w.places, place{q, q.waiters.PushBack(tx)})
		}
	}
}

// Waiting reports whether tx is between Wait and StopWaiting.
func (tx *Tx) Waiting() bool { return len(tx.waiter.places) > 0 }

// Lend lets others borrow tx, if it is Waiting. Until Reclaim, its owner must touch
// neither tx nor anything that Retry does.
func (tx *Tx) Lend() {
	if tx.Waiting() {
		tx.waiter.lent = true
		tx.waiter.user.Unlock()
	}
}

// Reclaim takes tx back, if it has been lent.
func (tx *Tx) Reclaim() {
	if w := &tx.waiter; w.lent {
		w.user.Lock()
		if w.lent = false; !tx.Waiting() {
			w.user.Unlock()
		}
	}
}

// StopWaiting takes tx out of its queues. It must be Waiting, and hold no shard.
func (tx *Tx) StopWaiting() {
	w := &tx.waiter
	for _, p := range w.places {
		tx.withShard(p.queue.key.shard(), func() {
			s := tx.shard(p.queue.key.shard())
			if p.queue.waiters.Remove(p.element); p.queue.waiters.Len() == 0 {
				s.queues.remove(p.queue)
			}
			if len(w.places) > manyKeys && len(s.queues) == 0 {
				s.queues = nil // a map never shrinks
			}
			p.element.Value = nil
		})
	}
	if w.places, w.room = nil, [2]place{}; !w.lent {
		w.user.Unlock()
	}
}

// noteArrival is told of each object that is put under a key of a shard with waiters.
func (tx *Tx) noteArrival(key Key, object value.Object) {
	if q := tx.shard(key.shard()).queues.find(tx.DB, key, value.TypeName(object)); q != nil {
		tx.noteReady(q)
	}
}

// noteReady notes q once, however often a transaction or a script makes its key.
func (tx *Tx) noteReady(q *queue) {
	if q.notedBy != tx {
		q.notedBy, tx.ready = tx, append(tx.ready, q)
	}
}

func (tx *Tx) noteSwap(s *shard, a, b int) {
	for q := range s.queues.all {
		if q.db == a || q.db == b {
			tx.noteReady(q)
		}
	}
}

// HasReady reports whether tx has created keys that somebody waits for.
func (tx *Tx) HasReady() bool { return len(tx.ready) > 0 }

// ServeWaiters retries the commands that wait for the keys that tx has created, first
// come first served. The Tx must hold no shard and not be Waiting.
func (tx *Tx) ServeWaiters() {
	for done := 0; done < len(tx.ready); { // waiters may make more keys ready
		if !tx.serveFirst(tx.ready[done]) {
			done++
		}
	}
	tx.forgetReady()
}

func (tx *Tx) forgetReady() {
	if tx.ready = slices.Delete(tx.ready, 0, len(tx.ready)); cap(tx.ready) > manyKeys {
		tx.ready = nil
	}
}

// serveFirst reports whether q has a waiter, and its key what that wants.
func (tx *Tx) serveFirst(q *queue) bool {
	var head *list.Element
	var first *Tx
	tx.withShard(q.key.shard(), func() {
		if head, q.notedBy = q.waiters.Front(), nil; head != nil {
			e := tx.shard(q.key.shard()).tables[q.db].Find([]byte(q.name), q.key.hash)
			if e.Exists() && !tx.expired(e.Expiry()) && value.TypeName(e.Object()) == q.typeName {
				first = head.Value.(*Tx)
			}
		}
	})
	if first == nil {
		return false
	}
	first.waiter.user.Lock()
	defer first.waiter.user.Unlock()
	if head.Value != nil { // or it has left meanwhile
		first.waiter.client.Retry()
		tx.ready = append(tx.ready, first.ready...)
		first.forgetReady()
	}
	return true
}
