package command

import (
	"maps"
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Durations are counted in four buckets for each doubling, up to some minutes.
const (
	bucketBits = 2
	buckets    = 38 << bucketBits
)

type commandStats struct {
	nanoseconds, rejected, failed atomic.Int64
	calls                         [buckets]atomic.Int64
}

func (s *commandStats) add(took time.Duration) {
	shift := max(bits.Len64(uint64(took))-bucketBits-1, 0)
	s.calls[min(shift<<bucketBits+int(took>>shift), buckets-1)].Add(1)
	s.nanoseconds.Add(int64(took))
}

// A Bucket counts the calls that took less than a time, but no less than the bucket before.
type Bucket struct {
	Under time.Duration
	Calls int64
}

// Stats describes the calls of one command.
type Stats struct {
	Calls, Rejected, Failed int64
	Time                    time.Duration
	Buckets                 []Bucket // in order, without the empty ones
}

// Stats returns the command's figures since the last ResetStats.
func (c *Command) Stats() Stats {
	s := Stats{Rejected: c.stats.rejected.Load(), Failed: c.stats.failed.Load(), Time: time.Duration(c.stats.nanoseconds.Load())}
	for i := range c.stats.calls {
		if calls := c.stats.calls[i].Load(); calls > 0 {
			shift := max(i>>bucketBits-1, 0)
			s.Buckets = append(s.Buckets, Bucket{time.Duration(i-shift<<bucketBits+1) << shift, calls})
			s.Calls += calls
		}
	}
	return s
}

// Percentile returns a time within which that percentage of the calls ended.
func (s Stats) Percentile(percent float64) time.Duration {
	var calls int64
	for _, b := range s.Buckets {
		if calls += b.Calls; float64(calls) >= float64(s.Calls)*percent/100 {
			return b.Under
		}
	}
	return 0
}

// errorStats counts error replies by their first word, which never comes from a client.
type errorStats struct {
	mu     sync.Mutex
	byCode map[string]int64
}

func (e *errorStats) count(text string) {
	code, _, _ := strings.Cut(text, " ")
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byCode == nil {
		e.byCode = map[string]int64{}
	}
	e.byCode[code]++
}

// Errors returns how many error replies have had each code.
func (t *Table) Errors() map[string]int64 {
	t.errors.mu.Lock()
	defer t.errors.mu.Unlock()
	return maps.Clone(t.errors.byCode)
}

// ResetStats forgets all calls and errors.
func (t *Table) ResetStats() {
	for _, c := range t.Entries() {
		c.stats.nanoseconds.Store(0)
		c.stats.rejected.Store(0)
		c.stats.failed.Store(0)
		for i := range c.stats.calls {
			c.stats.calls[i].Store(0)
		}
	}
	t.errors.mu.Lock()
	defer t.errors.mu.Unlock()
	clear(t.errors.byCode)
}

// CountIn makes t's commands add to the statistics of their namesakes in other.
func (t *Table) CountIn(other *Table) {
	for _, c := range other.byName {
		if own := t.byName[c.Name]; own != nil {
			own.stats = c.stats
		}
	}
}
