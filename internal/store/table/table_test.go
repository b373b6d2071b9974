package table

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/value"
)

type counter struct {
	n        int
	released bool
}

func (c *counter) Size() int       { return 100 }
func (*counter) Type() *value.Type { return new(value.Type) }
func (c *counter) Clone() Object   { return &counter{n: c.n} }
func (c *counter) Release()        { c.released = true }

type model map[string]string

func describe(item Item) string {
	if c, ok := item.Object.(*counter); ok {
		return fmt.Sprint("object ", *c, item.Expiry, item.Usage)
	}
	return fmt.Sprint(string(item.Bytes), "|", item.Expiry, item.Usage)
}

func contents(t *Table) model {
	m := model{}
	for e := range t.All {
		m[string(e.Key())] = describe(e.Item())
	}
	return m
}

func put(t *Table, key string, item Item) Entry { return t.Put([]byte(key), Hash([]byte(key)), item) }
func find(t *Table, key string) Entry           { return t.Find([]byte(key), Hash([]byte(key))) }
func del(t *Table, key string) bool             { return t.Delete([]byte(key), Hash([]byte(key))) }

func randomItem(r *rand.Rand) Item {
	item := Item{
		Expiry:  []int64{0, 0, 1 + r.Int64N(1<<41), math.MaxInt64 - r.Int64N(1<<50)}[r.IntN(4)],
		Usage:   []uint32{0, r.Uint32N(1 << 24)}[r.IntN(2)],
		Growing: r.IntN(2) == 0,
	}
	if r.IntN(8) == 0 {
		item.Object = &counter{n: r.Int()}
	} else {
		length := []int{0, 4, 10, r.IntN(20), r.IntN(MaxInline + 1)}[r.IntN(5)]
		item.Bytes = bytes.Repeat([]byte{byte('a' + r.IntN(26))}, length)
	}
	return item
}

// mutate applies one random change to the table and to its model.
func mutate(t *testing.T, r *rand.Rand, table *Table, want model, deletePercent int) {
	t.Helper()
	n := r.IntN(6000)
	key := fmt.Sprint("key:", n)
	if n%50 == 0 {
		key += strings.Repeat("x", 240+n/50)
	}
	_, existed := want[key]
	e := find(table, key)
	require.Equal(t, existed, e.Exists())
	switch {
	case r.IntN(100) < deletePercent:
		require.Equal(t, existed, del(table, key))
		delete(want, key)
	case existed && r.IntN(3) == 0:
		item := table.Edit(e, Hash([]byte(key))).Item()
		if c, ok := item.Object.(*counter); ok {
			c.n++
		} else if len(item.Bytes) > 0 {
			item.Bytes[0]++
		}
		want[key] = describe(item)
	case existed && r.IntN(3) == 1:
		item := e.Item()
		item.Expiry, item.Bytes = randomItem(r).Expiry, item.Bytes[:r.IntN(len(item.Bytes)+1)]
		if table.ReusesArenas {
			item.Bytes = bytes.Clone(item.Bytes)
		}
		want[key] = describe(item)
		put(table, key, item)
	default:
		item := randomItem(r)
		want[key] = describe(item)
		put(table, key, item)
	}
}

func requireTrueCounts(t *testing.T, table *Table) {
	t.Helper()
	size, count, expiring := len(table.directory)*pointerSize, 0, 0
	for s := range table.segments {
		size += s.size()
	}
	for e := range table.All {
		count++
		expiring += int(min(e.Expiry(), 1))
		e.eachBox(func(i index) { size += e.segment.box(i).object.Size() })
	}
	require.Equal(t, []int{size, count, expiring}, []int{table.size, table.Len(), table.Expiring()})
	require.Equal(t, size*min(count, 1), table.Size())
}

func TestRandomChangesAgreeWithAMapAndLeaveClonesAlone(t *testing.T) {
	changeAtRandom(t, Table{})
	changeAtRandom(t, Table{ReusesArenas: true})
}

func changeAtRandom(t *testing.T, table Table) {
	t.Helper()
	r := seeded.Rand(t)
	want := model{}
	for round, deletePercent := range []int{5, 30, 30, 99, 10, 60, 100, 100, 5} {
		var clone Table
		cloned := model{}
		if round%2 == 1 {
			clone, cloned = table.Clone(), maps.Clone(want)
		}
		seen := make(chan model)
		go func() { seen <- contents(&clone) }()
		for range 20_000 {
			mutate(t, r, &table, want, deletePercent)
		}
		require.Equal(t, cloned, <-seen)
		require.Equal(t, cloned, contents(&clone))
		require.Equal(t, want, contents(&table))
		requireTrueCounts(t, &table)
		clone.Clear()
	}
}

func TestScanVisitsEachLastingKeyOnceWhileTheTableGrowsAndShrinks(t *testing.T) {
	r := seeded.Rand(t)
	var table Table
	want, seen, noise := map[string]int{}, map[string]int{}, model{}
	for i := range 2000 {
		want[fmt.Sprint("lasting:", i)] = 1
		put(&table, fmt.Sprint("lasting:", i), Item{})
	}
	for step, cursor := 0, uint32(0); step == 0 || cursor != 0; step++ {
		visited := 0
		cursor = table.Scan(cursor, 10, func(e Entry) {
			visited++
			if bytes.HasPrefix(e.Key(), []byte("lasting")) {
				seen[string(e.Key())]++
			}
		})
		require.Less(t, visited, 60)
		for range 200 {
			mutate(t, r, &table, noise, step/100%2*100)
		}
	}
	assert.Equal(t, want, seen)
}

func TestDrainYieldsEverythingAndEmptiesTheClone(t *testing.T) {
	var table Table
	for i := range 5000 {
		put(&table, fmt.Sprint("key:", i), Item{})
	}
	clone, count := table.Clone(), 0
	for range clone.Drain {
		count++
	}
	assert.Equal(t, []int{5000, 5000, 0}, []int{count, table.Len(), clone.Len()})
}

func TestOverdueReportsExactlyWhatIsDue(t *testing.T) {
	var table Table
	for i := range int64(10_000) {
		put(&table, fmt.Sprint("key:", i), Item{Expiry: i})
	}
	table.Schedule(put(&table, "object", Item{Object: &counter{}}), 4000)

	sweep := func(now int64) (count int) {
		for keys := table.Overdue(now, nil); len(keys) > 0; keys = table.Overdue(now, nil) {
			for _, key := range keys {
				if count++; string(key) != "object" {
					require.Less(t, find(&table, string(key)).Expiry(), now)
					del(&table, string(key))
				}
			}
		}
		return count
	}
	assert.Equal(t, []int{0, 2999, 0, 3001, 4000}, []int{sweep(1), sweep(3000), sweep(3000), sweep(6000), sweep(1e6)})
	assert.Equal(t, 2, table.Len())
}

func TestAnObjectIsReleasedOnlyWhenNothingCanSeeIt(t *testing.T) {
	var table Table
	shared, private := &counter{}, &counter{}
	put(&table, "shared", Item{Object: shared})
	clone := table.Clone()
	put(&table, "private", Item{Object: private})

	put(&table, "private", Item{Object: private, Expiry: 5})
	put(&table, "shared", Item{Object: shared, Expiry: 5})
	assert.False(t, private.released)
	del(&table, "shared")
	del(&table, "private")
	assert.False(t, shared.released)
	assert.True(t, private.released)
	assert.Equal(t, 1, clone.Len())
}

func TestMemoryFollowsTheKeys(t *testing.T) {
	const keys = 200_000
	var table Table
	name := func(i int) string { return fmt.Sprintf("sign:%d:202701", 10_000_000+i) }
	for i := range keys {
		put(&table, name(i), Item{Bytes: []byte("four")})
	}
	assert.Less(t, table.Size()/keys, 37)
	for i := 100; i < keys; i++ {
		del(&table, name(i))
	}
	assert.Less(t, table.Size(), 20<<10)
}

func TestAKeyThatComesAndGoesSeldomAllocatesAndLeavesNothing(t *testing.T) {
	for _, lasting := range []int{0, 3} {
		var table Table
		fillWithObjects(&table, 0, lasting)
		key, item := []byte("queue"), Item{Object: new(counter)}
		assert.Zero(t, heaptest.Allocations(t, 1000, func() {
			table.Put(key, Hash(key), item)
			table.Delete(key, Hash(key))
		}))
		requireTrueCounts(t, &table)
		assert.Less(t, table.size, 2*churnArena+lasting*item.Object.Size())
		table.ClearIfEmpty()
		assert.Equal(t, []any{lasting, lasting == 0}, []any{table.Len(), table.directory == nil})
	}
}

func TestRandomReachesEveryKey(t *testing.T) {
	var table Table
	for i := range 5000 {
		put(&table, fmt.Sprint("key:", i), Item{})
	}
	seen := map[string]bool{}
	for range 200_000 {
		seen[string(table.Random().Key())] = true
	}
	assert.Len(t, seen, 5000)
}

// Such keys all fall in the same half of every split.
func TestKeysMayArriveInTheOrderOfTheirHashes(t *testing.T) {
	var source, copied Table
	for i := range 400_000 {
		put(&source, fmt.Sprint(i), Item{})
	}
	for e := range source.All {
		put(&copied, string(e.Key()), Item{})
	}
	for e := range source.All {
		require.True(t, find(&copied, string(e.Key())).Exists())
	}
	for s := range copied.segments {
		require.LessOrEqual(t, len(s.arena), maxArena)
	}
}
