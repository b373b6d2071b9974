package keyspace

import (
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/store/table"
)

// Stats counts what has happened to keys.
type Stats struct {
	Hits, Misses  int64 // lookups by commands that only read
	Expired       int64
	ExpiredFields int64
	Evicted       int64
	Changes       int64
	Edits         int64 // commands that took an object to change it, whether or not they did
}

func (s *Stats) fields() [7]*int64 {
	return [...]*int64{&s.Hits, &s.Misses, &s.Expired, &s.ExpiredFields, &s.Evicted, &s.Changes, &s.Edits}
}

// A Count is the size of a database. Keys that have expired count until they are deleted.
type Count struct {
	Keys, Expiring int64
	ExpiringParts  int64 // keys, such as hashes, of which some part has an expiry
	deadlines      int64
}

func countOf(t *table.Table) Count {
	return Count{int64(t.Len()), int64(t.Expiring()), int64(t.ExpiringInParts()), t.Deadlines()}
}

func (c Count) plus(other Count, sign int64) Count {
	return Count{
		c.Keys + sign*other.Keys, c.Expiring + sign*other.Expiring,
		c.ExpiringParts + sign*other.ExpiringParts, c.deadlines + sign*other.deadlines,
	}
}

// totals can be read with no lock. Each Locker adds its tally just before it unlocks, so they
// never show a part of a transaction.
type totals struct {
	stats     [7]atomic.Int64
	databases []databaseTotals
	// These count keys at once, not at Unlock.
	watched, awaited, needed atomic.Int64
}

type databaseTotals struct{ keys, expiring, expiringParts, deadlines atomic.Int64 }

// A tally is what one Locker has changed since it locked.
type tally struct {
	Stats
	counts []Count // by database, as far as any has changed
}

func (tx *Tx) addCount(db int, change Count) {
	counts := &tx.pending.counts
	for len(*counts) <= db {
		*counts = append(*counts, Count{})
	}
	(*counts)[db] = (*counts)[db].plus(change, 1)
}

func (tx *Tx) publishTally() {
	totals := &tx.store.totals
	for i, n := range tx.pending.fields() {
		addUnlessZero(&totals.stats[i], *n)
	}
	for db, change := range tx.pending.counts {
		d := &totals.databases[db]
		addUnlessZero(&d.keys, change.Keys)
		addUnlessZero(&d.expiring, change.Expiring)
		addUnlessZero(&d.expiringParts, change.ExpiringParts)
		addUnlessZero(&d.deadlines, change.deadlines)
	}
	tx.pending = tally{counts: tx.pending.counts[:0]}
}

func addUnlessZero(total *atomic.Int64, n int64) {
	if n != 0 {
		total.Add(n)
	}
}

// Stats needs no shard.
func (d Databases) Stats() Stats {
	sum := d.tx.pending.Stats
	for i, n := range sum.fields() {
		*n += d.tx.store.totals.stats[i].Load()
	}
	return sum
}

// ResetStats zeroes every count but Changes, which says whether a save is due.
func (d Databases) ResetStats() {
	now, pending := d.Stats(), &d.tx.pending
	now.Changes = 0
	for i, n := range pending.fields() {
		*n -= *now.fields()[i]
	}
}

// Count needs no shard.
func (d Databases) Count(db int) Count {
	total := &d.tx.store.totals.databases[db]
	count := Count{total.keys.Load(), total.expiring.Load(), total.expiringParts.Load(), total.deadlines.Load()}
	if pending := d.tx.pending.counts; db < len(pending) {
		return count.plus(pending[db], 1)
	}
	return count
}

// CountAll returns how many keys all the databases have. It needs no shard.
func (d Databases) CountAll() (keys int64) {
	for db := range d.tx.store.Databases {
		keys += d.Count(db).Keys
	}
	return keys
}

// AverageTTL returns the mean milliseconds that a database's expiring keys have left, to within
// a second. It needs no shard.
func (d Databases) AverageTTL(db int) int64 {
	count := d.Count(db)
	return max(count.deadlines/max(count.Expiring, 1)*table.DeadlineUnit-d.tx.store.Clock().UnixMilli(), 0)
}

// Interest returns how many keys clients watch, and how many they wait for.
func (s *Store) Interest() (watched, awaited int64) {
	return s.totals.watched.Load(), s.totals.awaited.Load()
}
