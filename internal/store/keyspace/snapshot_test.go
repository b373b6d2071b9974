package keyspace

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

func lazyOf(content string, computed *int) *str.Lazy {
	return str.NewLazy(2*len(content), func() *bitmap.Bitmap {
		*computed++
		return bitmap.FromBytes([]byte(content))
	})
}

// churn makes one random change of any kind.
func (f *fixture) churn(random *rand.Rand) {
	name := func() string { return numbered(strings.Repeat("k", 1+300*(random.IntN(20)/19)), random.IntN(300)) }
	content := strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN([]int{10, 600, 20_000}[random.IntN(3)]))
	f.tx.DB = random.IntN(2)
	switch n := random.IntN(1000); {
	case n < 300:
		f.set(name(), content, int64(random.IntN(2))*(f.now.Load()+random.Int64N(hour)))
	case n < 600:
		f.setBit(name(), random.Uint32N(1<<random.IntN(19)), true)
	case n < 700:
		f.run(name(), func(key Key) { f.tx.Delete(key) })
	case n < 750:
		f.run(name(), func(key Key) { f.tx.PutLazy(key, lazyOf(content, new(int))) })
	case n < 850:
		f.transfer(name(), Place{random.IntN(2), f.Key([]byte("to" + name()))}, n%2 == 0)
	case n < 990:
		f.get(name())
	case n < 992:
		f.runAll(func() { f.tx.Databases().Swap(0, 1) })
	case n < 996:
		f.limit(f.Budget.Data()*9/10, []string{"noeviction", "allkeys-lru", "volatile-lfu", "allkeys-lrm"}[n%4])
		f.tx.Evict()
	default:
		f.now.Add(hour / 10)
		f.sweep()
	}
}

func (f *fixture) transfer(name string, to Place, copies bool) {
	f.runAll(func() {
		switch from := f.Key([]byte(name)); {
		case !f.tx.Exists(from):
		case copies:
			_ = f.tx.Copy(from, to) // refused while over the limit
		default:
			f.tx.Move(from, to, "move")
		}
	})
}

func TestTheBudgetMatchesTheTablesAndReturnsToZero(t *testing.T) {
	f, random := newFixture(roomy, 2), seeded.Rand(t)
	for step := range 5000 {
		f.churn(random)
		var size int64
		for i := range f.shards {
			size += int64(f.shards[i].tables[0].Size() + f.shards[i].tables[1].Size())
		}
		require.Equal(t, size, f.Budget.Data(), "after step %d", step)
	}
	// A table's own count is reset with its last key, so it is checked with one left.
	for f.tx.DB = 0; f.tx.DB < f.Databases; f.tx.DB++ {
		f.runAll(func() {
			for name, found := f.tx.Databases().RandomKey(); found; name, found = f.tx.Databases().RandomKey() {
				key := f.Key(name)
				if table := f.tx.table(key); table.Len() == 1 {
					assert.InDelta(t, table.Find(name, key.hash).Size(), table.Size(), 2048)
				}
				f.tx.Delete(key)
			}
		})
	}
	assert.Zero(t, f.Budget.Used())
}

func contents(snapshot *Snapshot) map[string]string {
	defer snapshot.Close()
	all := map[string]string{}
	for db := range 2 {
		snapshot.Drain(db, func(name []byte, item Item) bool {
			s := bitmap.FromBytes(item.Bytes)
			switch object := item.Object.(type) {
			case str.String:
				s = object.Bitmap
			case *str.Lazy:
				s = object.Force()
			}
			all[numbered(string(name)+"@", db)] = numbered(string(s.AppendRange(nil, 0, s.Len())), int(item.Expiry))
			return true
		})
	}
	return all
}

func (f *fixture) snapshot() (snapshot *Snapshot) {
	f.runAll(func() { snapshot = f.tx.Databases().Snapshot() })
	return snapshot
}

func TestASnapshotStaysUnchangedUnderWrites(t *testing.T) {
	f, random := newFixture(roomy, 2), seeded.Rand(t)
	for range 8 {
		want := contents(f.snapshot())
		early, late := f.snapshot(), f.snapshot()
		var reader sync.WaitGroup
		reader.Go(func() { assert.Equal(t, want, contents(early)) })
		for range 700 {
			f.churn(random)
		}
		reader.Wait()
		assert.Equal(t, want, contents(late))
	}
}

func TestASnapshotKnowsWhereLaterWritesStartInTheJournal(t *testing.T) {
	f := newFixture(roomy, 2)
	f.set("before", "v", 0)
	snapshot := f.snapshot()
	defer snapshot.Close()
	f.set("after", "v", 0)
	require.NoError(t, f.Journal.Flush())
	f.log.Next(int(snapshot.JournalOffset))
	assert.Equal(t, []string{"SELECT 0", "WRITE after"}, f.journalled(t))
}

func TestALazyValueIsComputedOnceByWhoeverNeedsItFirst(t *testing.T) {
	f, content := newFixture(roomy, 2), strings.Repeat("x", 5000)
	for _, readAtOnce := range []bool{false, true} {
		computed := 0
		f.run("k", func(key Key) {
			f.tx.PutLazy(key, lazyOf(content, &computed))
			assert.NotNil(t, f.tx.Unfinished(key))
			assert.Zero(t, computed)
			if readAtOnce {
				assert.Equal(t, content, f.get("k"))
			}
		})
		assert.Equal(t, 1, computed)
		f.now.Add(1)
		f.sweep()
		assert.Less(t, f.Budget.Data(), int64(2*len(content)), "the estimate gives way to the true size")
		assert.Equal(t, content, f.get("k"))
		assert.Equal(t, 1, computed)
	}
}
