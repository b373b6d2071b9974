package keyspace

import (
	"math"
	"strings"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A rank is the order in which a policy evicts keys.
type rank int

const (
	noEviction rank = iota
	byChance
	byExpiry
	byLastUse
	byLastChange
	byFrequency
)

var ranks = map[string]rank{
	"random": byChance, "ttl": byExpiry, "lru": byLastUse, "lrm": byLastChange, "lfu": byFrequency,
}

// A policy is the settings for eviction. The zero value is noeviction.
type policy struct {
	rank         rank
	volatile     bool // only keys with an expiry may go
	tracksUsage  bool
	samples      int
	logFactor    int
	decayMinutes int
}

// SetEviction applies the settings of the same names. The policy is spelled as in
// Redis, such as "allkeys-lru" or "noeviction". The caller may hold shards.
func (s *Store) SetEviction(maxMemory int64, policyName string, samples, lfuLogFactor, lfuDecayMinutes int) {
	scope, order, _ := strings.Cut(policyName, "-")
	p := &policy{
		rank: ranks[order], volatile: scope == "volatile", tracksUsage: ranks[order] >= byLastUse,
		samples: samples, logFactor: lfuLogFactor, decayMinutes: lfuDecayMinutes,
	}
	s.policyMu.Lock()
	defer s.policyMu.Unlock()
	s.policy.Store(p)
	s.Budget.SetEvictable(p.rank != noEviction)
	s.Budget.SetMaxMemory(maxMemory)
}

func (p *policy) mayEvict(object value.Object, expiry int64) bool {
	return (object == nil || object.Type().Eviction == value.Evictable) && (!p.volatile || expiry != 0)
}

func (p *policy) findsVictim(t *table.Table) bool {
	if p.candidates(t) > 0 {
		for e := range t.All {
			if p.mayEvict(e.Object(), e.Expiry()) {
				return true
			}
		}
	}
	return false
}

// candidates returns how many keys of t a victim is drawn from.
func (p *policy) candidates(t *table.Table) int {
	switch {
	case p.rank == noEviction:
		return 0
	case p.volatile:
		return t.Expiring()
	}
	return t.Len()
}

func (p *policy) draw(t *table.Table) table.Entry {
	if p.volatile {
		return t.RandomExpiring()
	}
	return t.Random()
}

// coldness is greater for a key that should go sooner. A key that has not been
// used since the policy was chosen is the coldest.
func (p *policy) coldness(e table.Entry, now int64) int64 {
	switch p.rank {
	case byChance:
		return 0
	case byExpiry:
		return -e.Expiry()
	case byFrequency:
		return -int64(p.frequency(e.Usage(), now))
	default:
		if idle, known := idleSeconds(e.Usage(), now); known {
			return idle
		}
		return math.MaxInt64
	}
}
