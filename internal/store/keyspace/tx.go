package keyspace

import (
	"errors"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// ErrWrongType reports a key that holds another type than the one asked for.
var ErrWrongType = errors.New("wrong type")

// An Item is a key's value and expiry. Its Bytes are valid until the next change.
type Item = table.Item

// A Mode says what a Tx does with a key whose time has passed.
type Mode int

const (
	// Primary deletes the key and journals DEL.
	Primary Mode = iota
	// Frozen sees the key as missing, and leaves it: writes are paused. A Primary does the
	// same while its store is Following.
	Frozen
	// Replay still sees the key: the commands being replayed saw it too.
	Replay
)

// A Tx is what the handler of a command sees of a Store: the keys whose shards its Locker holds.
type Tx struct {
	DB   int
	Mode Mode
	// Origin tells an Observer whose Tx this is.
	Origin any
	// NoTouch keeps lookups from counting as uses of a key.
	NoTouch bool

	store    *Store
	locker   *Locker
	held     Shards
	awaited  bool // some shard that is held has waiters
	hasToken bool
	now      int64

	using    bool             // lookups are uses of keys, as those of upkeep are not
	reading  bool             // the command only reads, so its lookups count as hits and misses
	changed  bool             // the command has changed something
	rewrote  bool             // the command has journalled itself in another form
	audience journal.Audience // of the command
	recorded bool             // the batch has a write
	atomic   atomicState
	batch    journal.Batch

	changedAtomically bool // an earlier command of the transaction has changed something
	abandoned         bool
	largeArgs         [][]byte         // of the running command, if ReserveLog has found it large
	unwritten         *journal.Journal // that Unlock must flush
	logging, work     memory.Buffer    // of the batch, and of Hold

	edits     []edit
	grown     int // bytes, not yet in the budget
	reserved  int
	added     int    // bytes, since Lock
	touched   uint64 // the hash of the key whose use the command has just counted
	lazy      storedLazy
	borrowing bool      // the shard is held by the Locker that this one helps
	helper    *Locker   // evicts and compacts for this one
	first     *Lookup   // of the command's first key, if any
	lookups   []*Lookup // that have been filled under the locks now held
	firstName *byte
	pending   tally    // not yet in the store's totals
	ready     []*queue // of waiters whose keys have been written

	view    bitmap.Bitmap // of the latest string that has no Bitmap of its own
	scratch []byte
}

// Store returns the store that tx works on.
func (tx *Tx) Store() *Store { return tx.store }

// Now returns the time in Unix milliseconds. It stands still until Unlock or ReadClock.
func (tx *Tx) Now() int64 {
	if tx.now == 0 {
		tx.now = tx.store.Clock().UnixMilli()
	}
	return tx.now
}

func (tx *Tx) shard(index int) *shard {
	if !tx.held.has(index) {
		panic("keyspace: a command used a key that it did not declare")
	}
	return &tx.store.shards[index]
}

func (tx *Tx) table(key Key) *table.Table { return &tx.shard(key.shard()).tables[tx.DB] }

// entry looks a key up with no side effect and no regard for its expiry.
func (tx *Tx) entry(key Key) (*table.Table, table.Entry) {
	t := tx.table(key)
	return t, t.Find(key.Name, key.hash)
}

// find returns the entry of a key that has not expired. It holds no Lazy, unless that has failed.
func (tx *Tx) find(key Key) (*table.Table, table.Entry, value.Object) {
	t := tx.table(key)
	e, object := tx.locate(t, key)
	if e.Exists() && tx.expired(e.Expiry()) {
		e = table.Entry{}
		tx.expire(key)
	}
	if !e.Exists() {
		if tx.reading {
			tx.pending.Misses++
			tx.Notify(key, notify.KeyMiss)
		}
		return t, e, nil
	}
	if tx.reading {
		tx.pending.Hits++
	}
	p := tx.store.policy.Load()
	if p.tracksUsage {
		e = tx.touch(p, t, e, key.hash, false)
	}
	if lazy, ok := object.(*str.Lazy); ok && lazy.Err() == nil {
		object = lazy.Clone()
		e = tx.put(key, Item{Object: object, Expiry: e.Expiry()})
	}
	return t, e, object
}

// inspect is find for a question about the key that is not a use of it.
func (tx *Tx) inspect(key Key) table.Entry {
	was := tx.using
	tx.using = false
	_, e, _ := tx.find(key)
	tx.using = was
	return e
}

// Exists reports whether there is such a key. It is not a use of the key.
func (tx *Tx) Exists(key Key) bool { return tx.inspect(key).Exists() }

// CountRead is Exists for a command that writes but also reads key, as GETDEL
// does, so that the lookup counts as a hit or a miss.
func (tx *Tx) CountRead(key Key) bool {
	_, found := tx.inspectAs(true, key)
	return found
}

// GetNoStats is GetNoTouch that counts as neither a hit nor a miss.
func (tx *Tx) GetNoStats(key Key) (item Item, found bool) { return tx.inspectAs(false, key) }

func (tx *Tx) inspectAs(reading bool, key Key) (Item, bool) {
	defer func(was bool) { tx.reading = was }(tx.reading)
	tx.reading = reading
	return tx.GetNoTouch(key)
}

// Get returns what key holds, for reading.
func (tx *Tx) Get(key Key) (item Item, found bool) {
	_, e, _ := tx.find(key)
	return itemOf(e)
}

// GetNoTouch is Get for a question about the key that is not a use of it.
func (tx *Tx) GetNoTouch(key Key) (item Item, found bool) { return itemOf(tx.inspect(key)) }

func itemOf(e table.Entry) (Item, bool) {
	if e.Exists() {
		return e.Item(), true
	}
	return Item{}, false
}

// MemoryUsage returns the bytes that key and its value hold.
func (tx *Tx) MemoryUsage(key Key) (size int, found bool) {
	if e := tx.inspect(key); e.Exists() {
		return e.Size(), true
	}
	return 0, false
}

// Read returns the object of type T that key holds, for reading.
func Read[T value.Object](tx *Tx, key Key) (object T, found bool, err error) {
	_, e, held := tx.find(key)
	if object, found = held.(T); !found && e.Exists() {
		err = ErrWrongType
	}
	return object, found, err
}

// Edit returns the object of type T that key holds, for changing in place until
// the command ends. Call Changed if it then does change.
func Edit[T value.Object](tx *Tx, key Key) (object T, found bool, err error) {
	t, e, held := tx.find(key)
	if _, found = held.(T); found {
		_, held = tx.editFound(t, e, key, held)
		object = held.(T)
	} else if e.Exists() {
		err = ErrWrongType
	}
	return object, found, err
}

// Put makes key hold item, in place of any value and expiry. The item's object may
// still be changed in place until the command ends. Call Changed next.
func (tx *Tx) Put(key Key, item Item) {
	tx.makeWay(key, item.Object)
	tx.put(key, item)
}

// Reencode replaces the value of an existing key by an equal one in another form,
// which may be changed in place as after Edit. No client can tell.
func (tx *Tx) Reencode(key Key, object value.Object) {
	_, e, _ := tx.find(key)
	tx.put(key, Item{Object: object, Expiry: e.Expiry()})
}

// Delete removes key, as the event "del", and reports whether it existed.
func (tx *Tx) Delete(key Key) bool {
	if !tx.Exists(key) {
		return false
	}
	tx.delete(key)
	tx.Changed(key, notify.Del)
	return true
}

// DeleteAsDel is Delete for a command that must be journalled as DEL.
func (tx *Tx) DeleteAsDel(key Key) bool {
	existed := tx.Delete(key)
	if existed {
		tx.Journal([]byte("DEL"), key.Name)
	}
	return existed
}
