package keyspace

import (
	"bytes"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A countingFreezer has no disk.
type countingFreezer struct{ calls int }

func (*countingFreezer) ColdMinSize() (int, bool) { return 1, true }

func (f *countingFreezer) Freeze(*bitmap.Bitmap) (*bitmap.Frozen, error) {
	f.calls++
	return nil, errors.New("no disk")
}

func TestAWriteWaitsForTheSnapshotThatKeepsItsShardsBitmapsInMemory(t *testing.T) {
	s, freezer := newSlotStore(), new(countingFreezer)
	s.SetFreezer(freezer)
	key := s.Key([]byte("{b}day"))
	var snapshot *Snapshot
	s.WithAllShards(func(tx *Tx) {
		tx.Put(key, Item{Object: str.String{Bitmap: bitmap.FromBytes(bytes.Repeat([]byte("dense"), 1<<18))}})
		snapshot = tx.Databases().Snapshot()
	})
	s.SetEviction(s.Budget.Data(), "noeviction", 5, 10, 1)
	done := make(chan struct{})
	go func() {
		defer snapshot.Close()
		for s.Budget.Stalled() == 0 {
			select {
			case <-done:
				return
			default:
			}
		}
	}()
	l := s.NewLocker()
	l.Lock(s.ShardOfSlot(3300))
	l.FreezeFor(memory.Write, 1<<20)
	l.Unlock()
	close(done)
	assert.Positive(t, freezer.calls)
}

// A seizingFreezer has another command take a shard as soon as the search for bitmaps is over.
type seizingFreezer struct{ seize func() }

func (seizingFreezer) ColdMinSize() (int, bool) { return 1, true }

func (f seizingFreezer) Freeze(*bitmap.Bitmap) (*bitmap.Frozen, error) {
	f.seize()
	return nil, &bitmap.ReadError{}
}

func TestABusyShardIsNotWaitedForOnceForEachOfItsBitmaps(t *testing.T) {
	for lacksRoom, want := range map[bool]time.Duration{false: shardPatience, true: 0} {
		synctest.Test(t, func(t *testing.T) {
			s := newSlotStore()
			other := s.NewLocker()
			s.SetFreezer(seizingFreezer{func() {
				other.Lock(s.ShardOfSlot(3300))
				other.setLacksRoom(lacksRoom)
			}})
			s.WithAllShards(func(tx *Tx) {
				for day := range 30 {
					bits := bitmap.FromBytes(bytes.Repeat([]byte("dense"), 1<<14))
					tx.Put(s.Key([]byte("{b}"+strconv.Itoa(day))), Item{Object: str.String{Bitmap: bits}})
				}
			})
			start := time.Now()
			s.NewLocker().freezeRound(1, func(int64) bool { return true })
			other.Unlock()
			assert.Equal(t, want, time.Since(start))
		})
	}
}

func TestAWriteMovesTheBitmapsOfShardsWhoseHolderWaitsForIt(t *testing.T) {
	s, freezer := newSlotStore(), new(countingFreezer)
	s.SetFreezer(freezer)
	key := s.Key([]byte("{b}day"))
	s.WithAllShards(func(tx *Tx) {
		tx.Put(key, Item{Object: str.String{Bitmap: bitmap.FromBytes(bytes.Repeat([]byte("dense"), 1<<18))}})
	})
	s.SetEviction(s.Budget.Data(), "noeviction", 5, 10, 1)
	l := s.NewLocker()
	l.Lock(only(key.shard() + 1))
	var saving sync.WaitGroup
	saving.Go(func() { s.WithAllShards(func(*Tx) {}) })
	for !s.takeLoan(key.shard()) {
		runtime.Gosched()
	}
	s.loan.mu.Unlock()
	l.FreezeFor(memory.Write, 1<<20)
	l.Unlock()
	saving.Wait()
	assert.Positive(t, freezer.calls)
}
