package keyspace

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/value"
	"github.com/bitloom/bitloom/pkg/hll"
)

func (f *fixture) wait(tx *Tx, typeName string, names ...string) *Waiter {
	var keys [][]byte
	for _, name := range names {
		keys = append(keys, []byte(name))
	}
	tx.Lock(f.AllShards())
	defer tx.Unlock()
	return tx.Wait(typeName, keys)
}

func createOn(tx *Tx, name string) {
	runOn(tx, name, func(key Key) { tx.Put(key, Item{Object: value.HLL{Sketch: hll.New()}}) })
}

func TestWaitersTakeTurnsInOrderUntilTheKeyIsGone(t *testing.T) {
	f := newFixture(roomy, 4)
	var served []string
	var running sync.WaitGroup
	start := func(label, name string, command func(*Tx)) {
		tx := f.NewTx()
		w := f.wait(tx, "string", name, name)
		running.Go(func() {
			<-w.Turn()
			w.Pass()
			<-w.Turn()
			served = append(served, label)
			command(tx)
			tx.StopWaiting(w)
		})
	}
	start("chained", "b", func(*Tx) {})
	start("first", "a", func(tx *Tx) { createOn(tx, "b") })
	start("second", "a", func(tx *Tx) { runOn(tx, "a", func(key Key) { tx.Delete(key) }) })
	tooLate, otherType := f.wait(f.tx, "string", "a"), f.wait(f.tx, "list", "b")

	pusher := f.NewTx()
	createOn(pusher, "a")
	pusher.ServeWaiters()
	assert.Equal(t, []string{"first", "second", "chained"}, served)

	running.Wait()
	f.tx.StopWaiting(tooLate)
	f.tx.StopWaiting(otherType)
	for i := range f.shards {
		assert.Empty(t, f.shards[i].queues)
	}
}

func TestOnlyTheAwaitedDatabaseMakesAKeyReady(t *testing.T) {
	f := newFixture(roomy, 4)
	f.wait(f.NewTx(), "string", "a")
	f.tx.DB = 1
	createOn(f.tx, "a")
	assert.False(t, f.tx.HasReady())
	f.runAll(func() { f.tx.Swap(0, 1) })
	assert.True(t, f.tx.HasReady())
}
