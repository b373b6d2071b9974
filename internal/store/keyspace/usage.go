package keyspace

import (
	"errors"
	"math/rand/v2"

	"github.com/bitloom/bitloom/internal/store/table"
)

// A key carries 24 bits of usage only while the policy needs them. The first bit
// tells the two forms apart, so that a new policy never misreads an old one's:
//
//	LRU and LRM   1   23 bits: the second of the last use
//	LFU           0   15 bits: the minute of the last use   8 bits: a logarithmic count
const (
	clockFlag  = 1 << 23
	secondMask = clockFlag - 1
	countBits  = 8
	countMask  = 1<<countBits - 1
	minuteMask = secondMask >> countBits

	// firstCount gives a new key time to be used before it is evicted.
	firstCount = 5
)

// Why a key's idle time or frequency is not known.
var (
	ErrTracksFrequency = errors.New("the policy tracks frequency instead")
	ErrUntracked       = errors.New("the policy has not tracked it")
)

func seconds(now int64) uint32 { return uint32(now / 1000) }
func minutes(now int64) uint32 { return uint32(now / 60_000) }

func idleSeconds(usage uint32, now int64) (idle int64, known bool) {
	return int64((seconds(now) - usage) & secondMask), usage&clockFlag != 0
}

// frequency returns the count, less one for each period of decay since the last use.
func (p *policy) frequency(usage uint32, now int64) int {
	if usage&clockFlag != 0 {
		return 0
	}
	count := int(usage & countMask)
	if p.decayMinutes > 0 {
		count -= int((minutes(now)-usage>>countBits)&minuteMask) / p.decayMinutes
	}
	return max(count, 0)
}

// afterUse returns the usage after one more use. It is never zero.
func (p *policy) afterUse(usage uint32, now int64) uint32 {
	if p.rank != byFrequency {
		return clockFlag | seconds(now)&secondMask
	}
	count := p.frequency(usage, now)
	switch {
	case usage == 0 || usage&clockFlag != 0:
		count = firstCount
	case count < countMask && rand.IntN(max(count-firstCount, 0)*p.logFactor+1) == 0:
		count++
	}
	return minutes(now)&minuteMask<<countBits | uint32(count)
}

// isUse reports whether the policy should count a lookup or a change of a key. A
// command that comes back to its key uses it once.
func (tx *Tx) isUse(p *policy, hash uint64, change bool) bool {
	if p.rank == byLastChange {
		return tx.using && change && !tx.reading
	}
	return tx.using && !tx.NoTouch && tx.touched != hash
}

func (tx *Tx) touch(p *policy, t *table.Table, e table.Entry, hash uint64, change bool) table.Entry {
	if !tx.isUse(p, hash, change) {
		return e
	}
	before, usage := t.Size(), p.afterUse(e.Usage(), tx.Now())
	if e = t.SetUsage(e, hash, usage); e.Usage() == usage {
		tx.touched = hash
	}
	tx.grown += t.Size() - before
	return e
}

// admit tells the policy of an item that is about to be stored.
func (tx *Tx) admit(p *policy, t *table.Table, key Key, item *Item) {
	if !tx.store.Budget.Evictable() && p.mayEvict(item.Object, item.Expiry) {
		tx.store.setEvictable(p, true)
	}
	if !p.tracksUsage {
		return
	}
	old := t.Find(key.Name, key.hash)
	if old.Exists() && item.Usage == 0 {
		item.Usage = old.Usage()
	}
	if !old.Exists() && item.Usage == 0 || tx.isUse(p, key.hash, true) {
		item.Usage, tx.touched = p.afterUse(item.Usage, tx.Now()), key.hash
	}
}

// Touch uses key, even under NoTouch, and reports whether it exists.
func (tx *Tx) Touch(key Key) bool {
	defer func(was bool) { tx.NoTouch = was }(tx.NoTouch)
	tx.NoTouch = false
	_, found := tx.Get(key)
	return found
}

// IdleSeconds returns the time since the last use that an LRU or LRM policy recorded.
func (s *Store) IdleSeconds(item Item) (int64, error) {
	p := s.policy.Load()
	idle, known := idleSeconds(item.Usage, s.Clock().UnixMilli())
	switch {
	case p.rank == byFrequency:
		return 0, ErrTracksFrequency
	case !p.tracksUsage || !known:
		return 0, ErrUntracked
	}
	return idle, nil
}

// Frequency returns an LFU policy's count, which is zero if it has seen no use.
func (s *Store) Frequency(item Item) (int, error) {
	p := s.policy.Load()
	if p.rank != byFrequency {
		return 0, ErrUntracked
	}
	return p.frequency(item.Usage, s.Clock().UnixMilli()), nil
}

// UsageOf returns the usage of a key with the given idle time or frequency. It is zero
// if the one that the policy tracks is negative, which means unknown.
func (s *Store) UsageOf(idleSeconds, frequency int64) uint32 {
	switch p := s.policy.Load(); {
	case p.rank == byFrequency && frequency >= 0:
		return minutes(s.Clock().UnixMilli())&minuteMask<<countBits | uint32(frequency)
	case p.rank != byFrequency && p.tracksUsage && idleSeconds >= 0:
		return clockFlag | (seconds(s.Clock().UnixMilli())-uint32(min(idleSeconds, secondMask/2)))&secondMask
	}
	return 0
}
