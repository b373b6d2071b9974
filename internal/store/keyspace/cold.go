package keyspace

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Bitmaps go cold in three steps: one is cloned under its lock, the clone is written to a file with
// no lock, and then the bitmap adopts the file under its lock again. Nothing is journalled.
//
// A command that lacks memory may move bitmaps while it holds shards, so whoever has the turn to move
// them never waits for a shard without a limit.

const (
	// shardPatience is how long bitmaps' shards are waited for in one turn. After that, busy ones are passed over.
	shardPatience = 200 * time.Millisecond
	// freeingRounds is how often the keyspace is searched for bitmaps in vain, if some shards were busy.
	freeingRounds = 8
	// Whoever has to move bitmaps frees one part in surplusShare of the data besides, to repay the search.
	surplusShare = 64
	// sparedShare bounds the bitmaps that stay in memory while keys are evicted, to one part in so many of the data.
	sparedShare = 4
	// busyFor is how many milliseconds after a write a bitmap is expected to get more.
	busyFor = 1000
)

// A Freezer writes cold files.
type Freezer interface {
	// ColdMinSize returns how much a bitmap must hold in memory to go cold, or false if none may.
	ColdMinSize() (size int, on bool)
	// Freeze makes a durable file of a clone.
	Freeze(clone *bitmap.Bitmap) (*bitmap.Frozen, error)
}

type coldTier struct {
	freezer Freezer // nil if there is no disk
	used    atomic.Bool
	turn    sync.Mutex
	moves   atomic.Int64 // of bitmaps to disk
	// The two are equal once a search has found nothing to move, until a bitmap grows.
	growths, exhaustedAt atomic.Int64
}

// SetFreezer gives the store its cold tier, before it is used.
func (s *Store) SetFreezer(f Freezer) { s.cold.freezer = f }

// HasCold reports whether any bitmap has ever been cold.
func (s *Store) HasCold() bool { return s.cold.used.Load() }

func (c *coldTier) minSize() (size int, on bool) {
	if c.freezer == nil {
		return 0, false
	}
	return c.freezer.ColdMinSize()
}

// mayFreeze reports whether memory could be freed by moving bitmaps to disk.
func (s *Store) mayFreeze() bool {
	_, on := s.cold.minSize()
	return on && s.cold.growths.Load() != s.cold.exhaustedAt.Load()
}

// RetryFreezing is for when the settings have changed, the disk may have recovered, or nothing is left to evict.
func (s *Store) RetryFreezing() { s.cold.growths.Add(1) }

// noteGrowth follows an object that is new or larger.
func (c *coldTier) noteGrowth(o value.Object) {
	if size, on := c.minSize(); on && isPackable(o) && o.Size() >= size {
		c.growths.Add(1)
	}
}

// noteStored follows the storing of a long string.
func (tx *Tx) noteStored(o value.Object) {
	tx.store.cold.noteGrowth(o)
	if s, ok := o.(str.String); ok {
		if s.WriteTime() == 0 {
			s.SetWriteTime(tx.Now())
		}
		if s.Cold() != nil {
			tx.store.cold.used.Store(true)
		}
	}
}

// ColdBitmap returns the string of key if it has cold chunks, or else nil. It has no side effect.
func (l *Locker) ColdBitmap(key Key, known *Lookup) *bitmap.Bitmap {
	if known != nil {
		if s, ok := l.Find(known).(str.String); !ok || s.Cold() == nil {
			return nil
		}
	}
	e, object := findIn(l.table(key), key)
	if s, ok := object.(str.String); ok && s.Cold() != nil && !l.expired(e.Expiry()) {
		return s.Bitmap
	}
	return nil
}

// A Tier is where a value is held.
type Tier int

// The tiers. Only a long string can be other than Hot.
const (
	Hot Tier = iota
	Warm
	Cold
	Tiers
)

func (t Tier) String() string { return [Tiers]string{"hot", "warm", "cold"}[t] }

// TierOf returns the tier of a value, which may be nil.
func (tx *Tx) TierOf(o value.Object) Tier {
	switch s, ok := o.(str.String); {
	case !ok || !isPackable(o):
		return Hot
	case s.Cold() != nil:
		return Cold
	case tx.Now()-s.WriteTime() > repackAfter:
		return Warm
	}
	return Hot
}

// A BitmapInfo is what a search has found out about a long string.
type BitmapInfo struct {
	Place
	Tier      Tier
	WriteTime int64
	Size      int    // in memory
	Movable   int    // of that size
	ColdSize  int    // on disk
	File      string // a name, so that the file is not kept in use
	Failed    bool   // a read of the file has
	Busy      bool   // it has just been written
	WasCold   bool
}

// FindBitmaps visits every long string, one segment at a time. It waits for busy shards for so long in all,
// and reports whether it saw every one.
func (l *Locker) FindBitmaps(patience time.Duration, visit func(BitmapInfo)) (whole bool) {
	whole = true
	for shard := range l.store.shards {
		for db, cursor := 0, uint64(0); db < l.store.Databases; {
			if !l.borrowShard(shard, &patience, func(helper *Locker) { db, cursor = helper.findInSegment(shard, db, cursor, visit) }) {
				whole = false
				break
			}
		}
	}
	return whole
}

// findInSegment returns where to go on.
func (l *Locker) findInSegment(shard, db int, cursor uint64, visit func(BitmapInfo)) (nextDB int, next uint64) {
	tables := l.shard(shard).tables
	for tables[db].Len() == 0 {
		if db, cursor = db+1, 0; db == len(tables) {
			return db, 0
		}
	}
	var names [][]byte
	next = tables[db].Select(cursor, isPackable, func(e table.Entry) { names = append(names, e.Key()) })
	for _, name := range names {
		at := Place{db, l.store.Key(name)}
		if s := l.bitmapAt(at); s != nil {
			visit(l.describe(at, s))
		}
	}
	if next == 0 {
		db++
	}
	return db, next
}

func (l *Locker) describe(at Place, s *bitmap.Bitmap) BitmapInfo {
	info := BitmapInfo{
		Place: at, Tier: l.TierOf(str.String{Bitmap: s}), Size: s.Size(),
		WriteTime: s.WriteTime(), Busy: l.Now()-s.WriteTime() < busyFor, WasCold: s.WasCold(),
	}
	info.Movable, info.ColdSize = s.TierSizes()
	if file := s.Cold(); file != nil {
		info.File, info.Failed = file.Name, file.Failed()
	}
	return info
}

// bitmapAt returns nil for a key that has no long string, or has one that is still being computed.
// A command whose shard is borrowed may be using the key's object, so that must not be replaced.
func (l *Locker) bitmapAt(at Place) *bitmap.Bitmap {
	if l.DB = at.DB; l.Unfinished(at.Key) != nil {
		return nil
	}
	t := l.table(at.Key)
	_, object := findIn(t, at.Key)
	if _, lazy := object.(*str.Lazy); l.borrowing && t.Shared() {
		return nil
	} else if lazy && !l.borrowing {
		_, _, object = l.find(at.Key)
		l.End(nil)
	}
	s, _ := object.(str.String)
	return s.Bitmap
}

// cloneBitmap returns nil if the key has no long string or its shard is busy.
func (l *Locker) cloneBitmap(at Place, patience *time.Duration) (clone *bitmap.Bitmap) {
	l.borrowShard(at.Key.shard(), patience, func(helper *Locker) {
		if helper.bitmapAt(at) != nil {
			clone = helper.ownBitmap(at).Clone()
			helper.End(nil)
		}
	})
	return clone
}

// ownBitmap returns a string that no snapshot is reading.
func (l *Locker) ownBitmap(at Place) *bitmap.Bitmap {
	t, e := l.entry(at.Key)
	_, object := l.edit(t, e, at.Key)
	return object.(str.String).Bitmap
}

// rearrange changes how a long string is held, unless the key has none or its shard is busy.
func (l *Locker) rearrange(at Place, change func(*bitmap.Bitmap)) {
	l.borrowShard(at.Key.shard(), new(shardPatience), func(helper *Locker) {
		if helper.bitmapAt(at) != nil {
			change(helper.ownBitmap(at))
			helper.End(nil)
		}
	})
}

// Freezable reports whether a bitmap can go cold, and holds enough memory to.
func (s *Store) Freezable(b BitmapInfo) bool { return !b.Failed && s.cold.worthMoving(b.Movable) }

func (c *coldTier) worthMoving(movable int) bool {
	size, on := c.minSize()
	return on && movable >= max(size, 1)
}

// LeastSize returns about how much memory a value would hold, after going cold if it may.
func (s *Store) LeastSize(o value.Object) int {
	if bits, ok := o.(str.String); ok {
		if movable, _ := bits.TierSizes(); s.cold.worthMoving(movable) {
			return o.Size() - movable
		}
	}
	return o.Size()
}

// FreezeWhile moves bitmaps to disk, the least recently written first, until one is not wanted.
// One that cannot be read is passed over. The Locker must hold no shard.
func (l *Locker) FreezeWhile(bitmaps []BitmapInfo, wanted func(BitmapInfo) bool) error {
	if len(bitmaps) > 0 {
		l.store.RetryFreezing()
	}
	return inOrderOfWriting(bitmaps, wanted, func(at Place) error {
		l.store.cold.turn.Lock()
		defer l.store.cold.turn.Unlock()
		_, err := l.freeze(at, new(shardPatience))
		return err
	})
}

func inOrderOfWriting(bitmaps []BitmapInfo, wanted func(BitmapInfo) bool, freeze func(Place) error) error {
	slices.SortFunc(bitmaps, func(a, b BitmapInfo) int { return cmp.Compare(a.WriteTime, b.WriteTime) })
	for i := 0; i < len(bitmaps) && wanted(bitmaps[i]); i++ {
		err := freeze(bitmaps[i].Place)
		if _, unreadable := errors.AsType[*bitmap.ReadError](err); err != nil && !unreadable {
			return err
		}
	}
	return nil
}

// freeze needs the turn. It reports whether the bitmap was out of reach, or changed meanwhile.
func (l *Locker) freeze(at Place, patience *time.Duration) (missed bool, err error) {
	clone := l.cloneBitmap(at, patience)
	if clone == nil {
		return true, nil
	}
	defer clone.Release()
	if movable, _ := clone.TierSizes(); !l.store.cold.worthMoving(movable) { // somebody has come first
		return false, nil
	}
	defer l.store.Budget.RetainSnapshot(int64(clone.Size()))()
	frozen, err := l.store.cold.freezer.Freeze(clone)
	if err != nil {
		return false, err
	}
	l.store.cold.used.Store(true)
	missed = true
	l.rearrange(at, func(s *bitmap.Bitmap) { missed = !s.Adopt(frozen) })
	if !missed {
		l.store.cold.moves.Add(1)
	}
	return missed, nil
}

// FreezeFor moves bitmaps to disk until there is room for n bytes. It reports whether the cold tier
// is on and there has been room, which others may take.
func (l *Locker) FreezeFor(purpose memory.Purpose, n int) bool {
	budget, tier := l.store.Budget, l.store.cold
	lacks := func(size int64) bool { return budget.Room(purpose) < size }
	if _, on := tier.minSize(); !on || n > 0 && lacks(int64(n)-budget.Data()) { // nothing would be enough
		return false
	}
	l.setLacksRoom(true)
	defer l.setLacksRoom(false)
	for vain, began := 0, time.Now(); lacks(int64(n)); {
		if vain == freeingRounds || !l.store.mayFreeze() {
			return false
		}
		if vain > 1 {
			time.Sleep(time.Millisecond << vain) // for those who hold shards, and may want the turn
		}
		before := tier.moves.Load()
		if l.freezeRound(int64(n), lacks); tier.moves.Load() == before {
			vain++
		}
		for waits := true; waits && lacks(int64(n)) && l.holdsSharedTable(); {
			waits = budget.AwaitSnapshot(began)
		}
	}
	return true
}

func (l *Locker) setLacksRoom(lacks bool) {
	for shard := range l.held.each {
		l.store.shards[shard].lacksRoom.Store(lacks)
	}
}

// holdsSharedTable reports whether a snapshot keeps the bitmaps of a held shard out of reach. In a
// cluster, those of a hash tag are all in one.
func (l *Locker) holdsSharedTable() bool {
	for shard := range l.held.each {
		if l.shard(shard).shared() {
			return true
		}
	}
	return false
}

func (s *shard) shared() bool {
	for db := range s.tables {
		if s.tables[db].Shared() {
			return true
		}
	}
	return false
}

func (l *Locker) freezeRound(n int64, lacks func(int64) bool) {
	tier := l.store.cold
	tier.turn.Lock()
	defer tier.turn.Unlock()
	if !lacks(n) {
		return
	}
	n += l.store.Budget.Data() / surplusShare
	var found []BitmapInfo
	growths, reachable := tier.growths.Load(), !l.holdsSharedTable()
	whole := l.FindBitmaps(time.Millisecond, func(b BitmapInfo) {
		if l.store.Freezable(b) {
			found = append(found, b)
		}
	})
	if l.Leads() && l.store.Budget.Evictable() {
		found = withoutReturning(found, l.store.Budget.Data()/sparedShare)
	}
	tried, patience := 0, shardPatience
	err := inOrderOfWriting(found, func(BitmapInfo) bool { return lacks(n) }, func(at Place) error {
		missed, err := l.freeze(at, &patience)
		tried, whole = tried+1, whole && !missed
		return err
	})
	if err != nil || whole && reachable && tried == len(found) {
		tier.exhaustedAt.Store(growths)
	}
}

// withoutReturning leaves out the bitmaps that writes are bringing back, unless those hold more than limit.
// A server that evicts is always short of memory, so it would write today's file anew after every few SETBITs.
func withoutReturning(bitmaps []BitmapInfo, limit int64) []BitmapInfo {
	returning := func(b BitmapInfo) bool { return b.WasCold && b.Busy }
	for _, b := range bitmaps {
		if returning(b) {
			limit -= int64(b.Movable)
		}
	}
	if limit < 0 {
		return bitmaps
	}
	return slices.DeleteFunc(bitmaps, returning)
}

// Verify reads all that a bitmap has in its file. The Locker must hold no shard.
func (l *Locker) Verify(b BitmapInfo) error {
	clone := l.cloneBitmap(b.Place, new(shardPatience))
	if clone == nil {
		return nil
	}
	defer clone.Release()
	return clone.Verify()
}

// Thaw brings a bitmap back into memory, if there is room. The Locker must hold no shard.
func (l *Locker) Thaw(b BitmapInfo) error {
	if int64(b.ColdSize) > l.store.Budget.Room(memory.Write) {
		return memory.ErrFull
	}
	err := l.Verify(b) // so that the steps find it in the system's cache
	for more := true; more && err == nil; {
		if more, err = false, l.store.Budget.Ask(memory.Write, bitmap.RepackLen); err == nil {
			l.rearrange(b.Place, func(s *bitmap.Bitmap) { err = bitmap.Try(func() { more = s.Thaw() }) })
		}
	}
	return err
}
