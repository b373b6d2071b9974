// Package keyspace holds the keys, in shards that each have a mutex and one table
// per database.
//
// A Locker locks the shards that commands need. Their handlers work through its Tx, which
// owns everything that must accompany a change: copy-on-write, WATCH, memory
// accounting and the journal. Commands, expiry and upkeep all use it.
package keyspace

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/twmb/murmur3"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/library"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
)

// MaxShards is the greatest, and the default, number of shards.
const MaxShards = 256

// Options configure a Store. Databases and Budget are required.
type Options struct {
	Databases int
	Budget    *memory.Budget
	Shards    int              // a power of two
	BySlot    bool             // keeps the keys of a cluster's slot in one shard
	Clock     func() time.Time // time.Now by default
	Journal   *journal.Journal // nil if nothing reads it; changed only under every shard
	Backlog   *journal.Backlog // nil if there can be no replica
}

// A Store is the whole keyspace.
type Store struct {
	// HeldWaiters counts the clients that a pause has kept from what was pushed for them.
	HeldWaiters sched.Latch

	Options
	shards    []shard
	gate      gate
	loan      loan
	cold      *coldTier // shared with a staging store
	totals    totals
	slots     slotState
	flushes   atomic.Int64
	libraries library.Set
	observer  atomic.Pointer[Observer]
	policy    atomic.Pointer[policy]
	following atomic.Bool
	damaged   atomic.Bool
	policyMu  sync.Mutex // keeps the budget in step with the policy
}

type shard struct {
	mu        sync.Mutex
	computing atomic.Int32 // lazy values that may be unfinished
	lacksRoom atomic.Bool  // its holder keeps it until bitmaps have gone cold
	tables    []table.Table
	watchers  map[dbKey][]*Watch
	queues    map[dbKey]*queue
	_         [8]byte // a whole cache line, so that neighbours do not share one
}

// New returns an empty Store.
func New(o Options) *Store {
	if o.Shards == 0 {
		o.Shards = MaxShards
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	s := &Store{Options: o, cold: new(coldTier), shards: make([]shard, o.Shards)}
	for i := range s.shards {
		s.shards[i].tables = make([]table.Table, o.Databases)
	}
	if o.BySlot {
		s.slots.keys = make([]atomic.Int64, hashslot.Count)
	}
	s.totals.databases = make([]databaseTotals, o.Databases)
	s.policy.Store(new(policy))
	return s
}

// A Key is a key's name with its hashes. At four words, it is passed in registers.
type Key struct {
	Name []byte
	hash uint64 // with the shard and the slot in its spare bits
}

const shardShift, slotShift = 8, 16

// Is reports whether k was made from this very slice, rather than from equal bytes.
func (k Key) Is(name []byte) bool {
	return unsafe.SliceData(k.Name) == unsafe.SliceData(name) && len(k.Name) == len(name)
}

// A dbKey names a key in a map.
type dbKey struct {
	db   int
	name string
}

func (k Key) shard() int { return int(uint8(k.hash >> shardShift)) }

// Slot returns the key's slot in a cluster. The Store must be BySlot.
func (k Key) Slot() int { return int(k.hash >> slotShift % hashslot.Count) }

// Key hashes name, which the result aliases. Anyone can build murmur3 collisions,
// so it picks only the shard; the table has a secret hash of its own.
func (s *Store) Key(name []byte) Key {
	var spread uint64
	if s.BySlot {
		spread = uint64(hashslot.Of(name))
	} else {
		spread = murmur3.Sum64(name)
	}
	shard, slot := spread&uint64(len(s.shards)-1), spread%hashslot.Count
	return Key{name, table.Hash(name)&^table.SpareBits | shard<<shardShift | slot<<slotShift}
}
