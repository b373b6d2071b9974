package keyspace

import (
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Census says what the data's memory is spent on. On a store at rest, Packed and Types
// add up to the budget's count of data.
type Census struct {
	Packed  int            // the tables, with all names and the short strings
	Types   map[string]int // other values, by their types' labels
	Saved   int            // by not holding long strings as plain bytes
	Objects int            // how many values that took looking at
}

// censusStride is how many objects are looked at between calls of yield.
const censusStride = 2048

// Census walks the store instead of having writes keep counts. It holds one shard at a
// time, and only for one segment, and calls yield now and then between two. The Tx must hold none.
func (l *Locker) Census(yield func()) Census {
	c := Census{Types: map[string]int{}}
	yielded := 0
	for shard := range l.store.shards {
		for db, cursor := 0, uint64(0); db < l.store.Databases; {
			l.withShard(shard, func() {
				var packed int
				cursor, packed = l.shard(shard).tables[db].Census(cursor, c.add)
				c.Packed += packed
			})
			if cursor == 0 {
				db++
			}
			if c.Objects-yielded >= censusStride {
				yielded = c.Objects
				yield()
			}
		}
	}
	return c
}

func (c *Census) add(object value.Object) {
	t := object.Type()
	if _, lazy := object.(*str.Lazy); !lazy && t.PlainLen != nil { // which would force a Lazy
		c.Saved += max(t.PlainLen(object)-object.Size(), 0)
	}
	c.Types[t.Label] += object.Size()
	c.Objects++
}
