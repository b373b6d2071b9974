package keyspace

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/hll"
)

type retrier func()

func (retry retrier) Retry() { retry() }

// wait returns a Tx that has been lent.
func (f *fixture) wait(retry func(*Tx), typeName string, names ...string) *Tx {
	var keys []Key
	for _, name := range names {
		keys = append(keys, f.Key([]byte(name)))
	}
	tx := f.NewTx()
	tx.Lock(f.AllShards())
	tx.Wait(typeName, keys, retrier(func() { retry(tx) }))
	tx.Unlock()
	tx.Lend()
	return tx
}

func createOn(tx *Tx, name string) {
	runOn(tx, name, func(key Key) { tx.Put(key, Item{Object: value.HLL{Sketch: hll.New()}}) })
}

func TestWaitersTakeTurnsInOrderUntilTheKeyIsGone(t *testing.T) {
	f := newFixture(roomy, 4)
	var served []string
	start := func(label, name string, command func(*Tx)) *Tx {
		tries := 0
		return f.wait(func(tx *Tx) {
			if tries++; tries > 1 {
				served = append(served, label)
				command(tx)
				tx.StopWaiting()
			}
		}, "string", name, name)
	}
	chained := start("chained", "b", func(*Tx) {})
	start("first", "a", func(tx *Tx) { createOn(tx, "b") })
	start("second", "a", func(tx *Tx) { runOn(tx, "a", func(key Key) { tx.Delete(key) }) })
	tooLate, otherType := f.wait(nil, "string", "a"), f.wait(nil, "list", "b")

	pusher := f.NewTx()
	createOn(pusher, "a")
	pusher.ServeWaiters()
	assert.Equal(t, []string{"first", "second", "chained"}, served)

	chained.Reclaim()
	assert.False(t, chained.Waiting())
	for _, tx := range []*Tx{tooLate, otherType} {
		tx.Reclaim()
		tx.StopWaiting()
	}
	for i := range f.shards {
		assert.Empty(t, f.shards[i].queues)
	}
}

func TestOnlyTheAwaitedDatabaseMakesAKeyReady(t *testing.T) {
	f := newFixture(roomy, 4)
	f.wait(nil, "string", "a")
	f.tx.DB = 1
	createOn(f.tx, "a")
	assert.False(t, f.tx.HasReady())
	f.runAll(func() { f.tx.Swap(0, 1) })
	assert.True(t, f.tx.HasReady())
}

func TestAKeyIsReadyOnceHoweverOftenItIsMade(t *testing.T) {
	f := newFixture(roomy, 4)
	f.wait(nil, "string", "a")
	for range 2 {
		for range 10 {
			createOn(f.tx, "a")
			f.runAll(func() { f.tx.Swap(0, 1) })
			runOn(f.tx, "a", func(key Key) { f.tx.Delete(key) })
		}
		assert.Len(t, f.tx.ready, 1)
		f.tx.ServeWaiters()
	}
}

func TestAWaitForManyKeysLeavesNoRoomBehind(t *testing.T) {
	f := newFixture(roomy, 4)
	var names []string
	for i := range 2 * manyKeys {
		names = append(names, strconv.Itoa(i))
	}
	waiter := f.wait(nil, "string", names...)
	f.runAll(func() { f.tx.Swap(0, 1) })
	f.tx.ServeWaiters()
	assert.Zero(t, cap(f.tx.ready))
	waiter.Reclaim()
	waiter.StopWaiting()
	for i := range f.shards {
		assert.Nil(t, f.shards[i].queues)
	}
}

func TestQueuesOfOneNameLeaveInAnyOrder(t *testing.T) {
	key, qs := newFixture(roomy, 4).Key([]byte("a")), queues{}
	for _, order := range [][]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}} {
		for db := range order {
			qs.findOrAdd(db, key, "list")
		}
		for i, db := range order {
			assert.Len(t, slices.Collect(qs.all), len(order)-i)
			qs.remove(qs.find(db, key, "list"))
			assert.Nil(t, qs.find(db, key, "list"))
		}
		assert.Empty(t, qs)
	}
}
