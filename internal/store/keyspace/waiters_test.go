package keyspace

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/hll"
)

// wait queues a waiter, which owns the given command, for the keys to hold an object.
func (f *fixture) wait(command func(*Waiter), names ...string) *Waiter {
	var keys []Key
	for _, name := range names {
		keys = append(keys, f.Key([]byte(name)))
	}
	w := &Waiter{Owner: command, Ready: func(object value.Object) bool { return object != nil }}
	f.runAll(func() { f.tx.Enqueue(w, keys) })
	return w
}

func (f *fixture) serve() {
	for w := range f.tx.ReadyWaiters {
		w.Owner.(func(*Waiter))(w)
	}
}

func (f *fixture) create(name string) {
	f.run(name, func(key Key) {
		f.tx.Put(key, Item{Object: str.HLL{Sketch: hll.New()}})
		f.tx.Changed(key, NoEvent)
	})
}

func TestWaitersTakeTurnsInOrderUntilTheKeyIsGone(t *testing.T) {
	f := newFixture(roomy, 4)
	var served []string
	start := func(label, name string, command func()) {
		f.wait(func(w *Waiter) {
			served = append(served, label)
			command()
			f.tx.Dequeue(w)
		}, name, name)
	}
	start("chained", "b", func() {})
	unsatisfied := f.wait(func(*Waiter) { served = append(served, "unsatisfied") }, "a")
	start("first", "a", func() { f.create("b") })
	start("second", "a", func() { f.run("a", func(key Key) { f.tx.Delete(key) }) })
	tooLate, otherType := f.wait(nil, "a"), f.wait(nil, "b")
	otherType.Ready = func(value.Object) bool { return false }

	f.runAll(func() {
		assert.True(t, f.tx.Awaited())
		f.create("a")
		f.serve()
		for _, w := range []*Waiter{unsatisfied, tooLate, otherType} {
			f.tx.Dequeue(w)
		}
	})
	assert.Equal(t, []string{"unsatisfied", "first", "second", "chained"}, served)
	for i := range f.shards {
		assert.Empty(t, f.shards[i].queues)
	}
}

func TestOnlyTheAwaitedDatabaseMakesAKeyReady(t *testing.T) {
	f := newFixture(roomy, 4)
	f.wait(nil, "a")
	f.tx.DB = 1
	f.runAll(func() {
		f.create("a")
		assert.False(t, f.tx.Signalled())
		f.tx.Databases().Swap(0, 1)
		assert.True(t, f.tx.Signalled())
	})
}

func TestAKeyIsReadyOnceHoweverOftenItIsMade(t *testing.T) {
	f := newFixture(roomy, 4)
	f.wait(nil, "a")
	for range 2 {
		f.runAll(func() {
			for range 10 {
				f.create("a")
				f.tx.Databases().Swap(0, 1)
				f.run("a", func(key Key) { f.tx.Delete(key) })
			}
			assert.Len(t, f.tx.ready, 1)
		})
	}
}

func TestAWaitForManyKeysLeavesNoRoomBehind(t *testing.T) {
	f := newFixture(roomy, 4)
	var names []string
	for i := range 2 * manyKeys {
		names = append(names, strconv.Itoa(i))
	}
	waiter := f.wait(nil, names...)
	f.runAll(func() {
		f.tx.Databases().Swap(0, 1)
		f.serve()
		assert.Zero(t, cap(f.tx.ready))
		f.tx.Dequeue(waiter)
	})
	for i := range f.shards {
		assert.Nil(t, f.shards[i].queues)
	}
}
