// Package callstats counts the calls of each command, how long they took, and the error replies.
package callstats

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

// A Counter counts the calls of one command. The zero value has none.
type Counter struct {
	rejected, failed atomic.Int64
	stripes          [stripes]*histogram // each made when it is first needed
	tracking         tracking
}

type histogram struct {
	total time.Duration
	calls [buckets]int64
}

// CountFailure counts a call whose handler returned an error.
func (c *Counter) CountFailure() { c.failed.Add(1) }

// CountRejection counts a call that never reached its handler.
func (c *Counter) CountRejection() { c.rejected.Add(1) }

// A Recorder counts one session's calls, many at a time.
type Recorder struct {
	stripe  uint32
	pending []timedCall
}

type timedCall struct {
	counter *Counter
	took    time.Duration
}

// NewRecorder returns an empty Recorder.
func NewRecorder() Recorder { return Recorder{stripe: nextStripe.Add(1) % stripes} }

// Record notes a call, which Stats shows after the next Flush.
func (r *Recorder) Record(c *Counter, took time.Duration) {
	const most = 64
	if r.pending = append(r.pending, timedCall{c, took}); len(r.pending) == most {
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
		h := call.counter.stripes[r.stripe]
		if h == nil {
			h = new(histogram)
			call.counter.stripes[r.stripe] = h
		}
		shift := max(bits.Len64(uint64(call.took))-bucketBits-1, 0)
		h.calls[min(shift<<bucketBits+int(call.took>>shift), buckets-1)]++
		h.total += call.took
	}
	stripeLocks[r.stripe].Unlock()
	r.pending = r.pending[:0]
}

func (c *Counter) eachStripe(visit func(*histogram)) {
	for i := range stripeLocks {
		stripeLocks[i].Lock()
		if h := c.stripes[i]; h != nil {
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
func (c *Counter) Stats() Stats { return c.describe(c.sum()) }

func (c *Counter) sum() (sum histogram) {
	c.eachStripe(func(h *histogram) { sum.add(h, 1) })
	return sum
}

func (h *histogram) add(other *histogram, sign int64) {
	for i, calls := range &other.calls {
		h.calls[i] += sign * calls
	}
	h.total += time.Duration(sign) * other.total
}

func (c *Counter) describe(sum histogram) Stats {
	s := Stats{Rejected: c.rejected.Load(), Failed: c.failed.Load(), Time: sum.total}
	for i, calls := range &sum.calls {
		if calls > 0 {
			shift := max(i>>bucketBits-1, 0)
			s.Buckets = append(s.Buckets, Bucket{time.Duration(i-shift<<bucketBits+1) << shift, calls})
			s.Calls += calls
		}
	}
	return s
}

// ResetStats forgets all calls.
func (c *Counter) ResetStats() {
	c.tracking.mu.Lock()
	defer c.tracking.mu.Unlock()
	c.tracking.settled = histogram{}
	c.rejected.Store(0)
	c.failed.Store(0)
	c.eachStripe(func(h *histogram) { *h = histogram{} })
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

// An ErrorCounter counts error replies by their first word, which never comes from a client.
type ErrorCounter struct {
	mu     sync.Mutex
	byCode map[string]int64
}

// CountError counts an error reply.
func (e *ErrorCounter) CountError(text string) {
	code, _, _ := strings.Cut(text, " ")
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byCode == nil {
		e.byCode = map[string]int64{}
	}
	e.byCode[code]++
}

// Errors returns how many error replies have had each code.
func (e *ErrorCounter) Errors() map[string]int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.byCode)
}

// ResetErrors forgets all error replies.
func (e *ErrorCounter) ResetErrors() {
	e.mu.Lock()
	defer e.mu.Unlock()
	clear(e.byCode)
}
