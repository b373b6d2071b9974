package keyspace

import (
	"container/list"
	"sync"

	"github.com/bitloom/bitloom/internal/value"
)

// A Waiter is a blocked command's place in the queues of the keys that it waits for.
//
// Whoever creates such a key unlocks, gives the first waiter a turn and waits for it
// to end, until the key or its queue is gone. A waiter therefore works on its own
// goroutine and takes its own locks, yet is served before the creator's next command.
type Waiter struct {
	places []place
	room   [1]place // for the usual one key
	turn   chan struct{}

	giver    sync.Mutex // held throughout a turn
	answered sync.WaitGroup
	readied  []*queue // by its command

	mu            sync.Mutex
	offered, left bool
}

// A wanted is what a queue waits for: a key that holds a certain type.
type wanted struct {
	db             int
	name, typeName string
}

type queue struct {
	wanted
	key     Key
	waiters list.List
}

type place struct {
	queue   *queue
	element *list.Element
}

// Wait queues a new Waiter for any of the keys to hold the named type. It must then
// listen for its Turn, and answer each with Pass or StopWaiting.
func (tx *Tx) Wait(typeName string, names [][]byte) *Waiter {
	w := &Waiter{turn: make(chan struct{}, 1)}
	w.places = w.room[:0]
	for _, name := range names {
		q := tx.queueFor(tx.store.Key(name), typeName)
		if last := q.waiters.Back(); last == nil || last.Value != w {
			w.places = append(w.places, place{q, q.waiters.PushBack(w)})
		}
	}
	return w
}

func (tx *Tx) queueFor(key Key, typeName string) *queue {
	s := tx.shard(key.shard())
	q := s.queues[wanted{tx.DB, string(key.Name), typeName}]
	if q == nil {
		q = &queue{wanted: wanted{tx.DB, string(key.Name), typeName}, key: key}
		q.key.Name = []byte(q.name)
		if s.queues == nil {
			s.queues = map[wanted]*queue{}
		}
		s.queues[q.wanted] = q
	}
	return q
}

// Turn delivers once for each time that the command should be tried again.
func (w *Waiter) Turn() <-chan struct{} { return w.turn }

// Pass ends a turn in which the command found nothing. The waiter keeps its places.
func (w *Waiter) Pass() { w.answer(false, nil) }

// StopWaiting takes w out of its queues, which ends any turn. The giver of that turn
// goes on to serve the keys that tx has made ready. The Tx must hold no shard.
func (tx *Tx) StopWaiting(w *Waiter) {
	for _, p := range w.places {
		tx.withShard(p.queue.key.shard(), func() {
			if p.queue.waiters.Remove(p.element); p.queue.waiters.Len() == 0 {
				delete(tx.shard(p.queue.key.shard()).queues, p.queue.wanted)
			}
		})
	}
	w.answer(true, tx.ready)
	tx.ready = nil
}

// answer ends the turn that has been offered, if any.
func (w *Waiter) answer(leaves bool, readied []*queue) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.left = leaves; w.offered {
		w.offered, w.readied = false, readied
		w.answered.Done()
	}
}

// noteArrival is told of each object that is put under a key of a shard with waiters.
func (tx *Tx) noteArrival(key Key, object value.Object) {
	if q := tx.shard(key.shard()).queues[wanted{tx.DB, string(key.Name), value.TypeName(object)}]; q != nil {
		tx.ready = append(tx.ready, q)
	}
}

func (tx *Tx) noteSwap(s *shard, a, b int) {
	for _, q := range s.queues {
		if q.db == a || q.db == b {
			tx.ready = append(tx.ready, q)
		}
	}
}

// HasReady reports whether tx has created keys that somebody waits for.
func (tx *Tx) HasReady() bool { return len(tx.ready) > 0 }

// ServeWaiters gives turns to those who wait for the keys that tx has created, first
// come first served. The Tx must hold no shard and have no Waiter.
func (tx *Tx) ServeWaiters() {
	for i := 0; i < len(tx.ready); i++ {
		for w := tx.nextWaiter(tx.ready[i]); w != nil; w = tx.nextWaiter(tx.ready[i]) {
			tx.ready = append(tx.ready, w.giveTurn()...)
		}
	}
	tx.ready = nil
}

// nextWaiter returns the head of the queue, if the key has what it wants.
func (tx *Tx) nextWaiter(q *queue) (w *Waiter) {
	tx.withShard(q.key.shard(), func() {
		if head := q.waiters.Front(); head != nil {
			e := tx.shard(q.key.shard()).tables[q.db].Find(q.key.Name, q.key.hash)
			if e.Exists() && !tx.expired(e.Expiry()) && value.TypeName(e.Object()) == q.typeName {
				w = head.Value.(*Waiter)
			}
		}
	})
	return w
}

func (w *Waiter) giveTurn() (readied []*queue) {
	w.giver.Lock()
	defer w.giver.Unlock()
	if !w.offer() {
		return nil
	}
	w.answered.Wait()
	return w.readied
}

func (w *Waiter) offer() (present bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.offered = !w.left; w.offered {
		w.answered.Add(1)
		w.turn <- struct{}{}
	}
	return w.offered
}
