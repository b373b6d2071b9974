package command

import (
	"maps"
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// Durations are counted in four buckets for each doubling, up to some minutes.
const (
	bucketBits = 2
	buckets    = 38 << bucketBits
)

// Calls are counted in stripes, each with a lock, so that cores seldom share a cache line.
const stripes = 8

var (
	stripeLocks [stripes]struct {
		sync.Mutex
		_ [simd.CacheLine]byte
	}
	nextStripe atomic.Uint32
)

type commandStats struct {
	rejected, failed atomic.Int64
	stripes          [stripes]*histogram // each made when it is first needed
}

type histogram struct {
	total time.Duration
	calls [buckets]int64
}

// CountFailure counts a call whose handler returned an error.
func (c *Command) CountFailure() { c.stats.failed.Add(1) }

// CountRejection counts a call that never reached its handler.
func (c *Command) CountRejection() { c.stats.rejected.Add(1) }

// A Recorder counts one session's calls, many at a time.
type Recorder struct {
	stripe  uint32
	pending []timedCall
}

type timedCall struct {
	stats *commandStats
	took  time.Duration
}

// NewRecorder returns an empty Recorder.
func NewRecorder() Recorder { return Recorder{stripe: nextStripe.Add(1) % stripes} }

// Record notes a call, which Stats shows after the next Flush.
func (r *Recorder) Record(c *Command, took time.Duration) {
	const most = 64
	if r.pending = append(r.pending, timedCall{c.stats, took}); len(r.pending) == most {
		r.Flush()
	}
}

// Flush adds the calls that have been noted to their commands' figures.
func (r *Recorder) Flush() {
	if len(r.pending) == 0 {
		return
	}
	stripeLocks[r.stripe].Lock()
	for _, call := range r.pending {
		h := call.stats.stripes[r.stripe]
		if h == nil {
			h = new(histogram)
			call.stats.stripes[r.stripe] = h
		}
		shift := max(bits.Len64(uint64(call.took))-bucketBits-1, 0)
		h.calls[min(shift<<bucketBits+int(call.took>>shift), buckets-1)]++
		h.total += call.took
	}
	stripeLocks[r.stripe].Unlock()
	r.pending = r.pending[:0]
}

func (s *commandStats) eachStripe(visit func(*histogram)) {
	for i := range stripeLocks {
		stripeLocks[i].Lock()
		if h := s.stripes[i]; h != nil {
			visit(h)
		}
		stripeLocks[i].Unlock()
	}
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
	var sum histogram
	c.stats.eachStripe(func(h *histogram) {
		for i, calls := range &h.calls {
			sum.calls[i] += calls
		}
		sum.total += h.total
	})
	s := Stats{Rejected: c.stats.rejected.Load(), Failed: c.stats.failed.Load(), Time: sum.total}
	for i, calls := range &sum.calls {
		if calls > 0 {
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

// CountError counts an error reply.
func (t *Table) CountError(text string) {
	e := &t.errors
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
		c.stats.rejected.Store(0)
		c.stats.failed.Store(0)
		c.stats.eachStripe(func(h *histogram) { *h = histogram{} })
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
