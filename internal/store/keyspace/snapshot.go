package keyspace

import (
	"sync"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Snapshot is the whole keyspace at one instant. Reading it takes no lock.
type Snapshot struct {
	// JournalOffset is where the first later write starts in the journal.
	JournalOffset int64
	tables        [][]table.Table // by database, then shard
	release       func()
}

// Snapshot needs every shard, but copies only the tables' directories.
// Close the result, or writers go on copying what they change.
func (d Databases) Snapshot() *Snapshot {
	tx := d.tx
	snapshot := &Snapshot{tables: make([][]table.Table, tx.store.Databases)}
	size := 0
	for i := range tx.store.shards {
		for db := range snapshot.tables {
			if t := &tx.shard(i).tables[db]; t.Len() > 0 {
				snapshot.tables[db] = append(snapshot.tables[db], t.Clone())
				size += t.Size()
			}
		}
	}
	snapshot.release = sync.OnceFunc(tx.store.Budget.RetainSnapshot(int64(size)))
	if tx.commit(); tx.store.Journal != nil {
		snapshot.JournalOffset = tx.store.Journal.Mark()
	}
	return snapshot
}

// Objects yields every value that is not packed. It comes before Drain.
func (s *Snapshot) Objects(yield func(value.Object) bool) {
	for _, tables := range s.tables {
		for i := range tables {
			for object := range tables[i].Objects {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// Drain yields the keys of a database, once, letting go of memory as it proceeds.
// An item's object may be a Lazy, and is only for reading: do not clone it.
func (s *Snapshot) Drain(db int, yield func(name []byte, item Item) bool) {
	for i := range s.tables[db] {
		for e := range s.tables[db][i].Drain {
			if !yield(e.Key(), e.Item()) {
				return
			}
		}
	}
}

// Close lets go of whatever was not drained.
func (s *Snapshot) Close() {
	for _, tables := range s.tables {
		for i := range tables {
			tables[i].Clear()
		}
	}
	s.release()
}
