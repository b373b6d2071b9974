package keyspace

import "container/list"

// A queue holds those who wait for one key to hold one type.
type queue struct {
	db             int
	name, typeName string
	key            Key       // without its Name
	waiters        list.List // of *Tx
	next           *queue    // with the same hash
	notedBy        *Tx       // has it among its ready ones
}

// queues are a shard's, by the hashes of their keys. None is empty.
type queues map[uint64]*queue

func (qs queues) find(db int, key Key, typeName string) *queue {
	q := qs[key.hash]
	for q != nil && (q.db != db || q.name != string(key.Name) || q.typeName != typeName) {
		q = q.next
	}
	return q
}

func (qs queues) findOrAdd(db int, key Key, typeName string) *queue {
	q := qs.find(db, key, typeName)
	if q == nil {
		q = &queue{db: db, name: string(key.Name), typeName: typeName, key: Key{hash: key.hash}, next: qs[key.hash]}
		qs[key.hash] = q
	}
	return q
}

func (qs queues) remove(q *queue) {
	first := qs[q.key.hash]
	link := &first
	for *link != q {
		link = &(*link).next
	}
	if *link = q.next; first == nil {
		delete(qs, q.key.hash)
	} else {
		qs[q.key.hash] = first
	}
}

func (qs queues) all(yield func(*queue) bool) {
	for _, q := range qs {
		for ; q != nil; q = q.next {
			if !yield(q) {
				return
			}
		}
	}
}
