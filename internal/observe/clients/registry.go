// Package clients keeps the list of open connections, what each shows of itself, and their totals.
package clients

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/scratch"
)

// A Client is a connection as any goroutine may use it.
type Client interface {
	Info() Info
	Totals() Totals
	Kill(reason error)
	// Unblock ends the wait of a blocking command, and reports whether there was one.
	Unblock(reason error) bool
}

// A Count is one of the figures in Totals.
type Count int

// The counts. Those before Open include the connections that have closed.
const (
	Accepted Count = iota
	Rejected
	Commands
	BytesIn
	BytesOut
	QueryLimitHits
	OutputLimitHits
	Evicted
	Open
	Blocked
	Subscribed
	Watching
	counts
)

// Totals are the figures of one connection, or their sums.
type Totals [counts]int64

// A Registry is a server's connections. Each keeps its own counts, so that they share no
// cache line. The zero value has none.
type Registry struct {
	mu        sync.Mutex
	open      map[int64]Client
	lastID    int64
	closed    Totals
	perSecond Totals

	sampling  sync.Mutex
	sampled   Totals
	sampledAt time.Time
}

// Add registers the client that create makes for the next id, unless there are limit already.
func (r *Registry) Add(limit int, create func(id int64) Client) Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.open) >= limit {
		return nil
	}
	if r.open == nil {
		r.open = map[int64]Client{}
	}
	r.lastID++
	r.open[r.lastID] = create(r.lastID)
	return r.open[r.lastID]
}

func (t *Totals) add(counts []int64) {
	for i, n := range counts {
		t[i] += n
	}
}

// Find returns nil if there is no such connection.
func (r *Registry) Find(id int64) Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open[id]
}

// All returns the open connections, oldest first.
func (r *Registry) All() []Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := make([]Client, 0, len(r.open))
	for _, id := range slices.Sorted(maps.Keys(r.open)) {
		all = append(all, r.open[id])
	}
	return all
}

// Increment counts an event that no open connection counts.
func (r *Registry) Increment(count Count) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed[count]++
}

// Remove forgets a client, if it is still there, and keeps its counts.
func (r *Registry) Remove(id int64) {
	c := r.Find(id)
	if c == nil {
		return
	}
	last := c.Totals()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open[id] != nil {
		delete(r.open, id)
		r.closed.add(last[:Open])
	}
}

var lists scratch.Slices[Client]

// Totals returns the sums, and how fast they grew each second up to the last Sample.
func (r *Registry) Totals() (sums, perSecond Totals) {
	open := lists.Get()
	defer lists.Put(open)
	r.mu.Lock()
	sums, perSecond = r.closed, r.perSecond
	*open = slices.AppendSeq(*open, maps.Values(r.open))
	r.mu.Unlock()
	for _, c := range *open { // unlocked, because whoever holds a client's locks may call Find
		own := c.Totals()
		sums.add(own[:])
	}
	return sums, perSecond
}

// Sample works out the rates again, if a second has passed.
func (r *Registry) Sample() {
	r.sampling.Lock()
	defer r.sampling.Unlock()
	elapsed := time.Since(r.sampledAt)
	if elapsed < time.Second {
		return
	}
	now, _ := r.Totals()
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range now {
		r.perSecond[i] = int64(float64(max(now[i]-r.sampled[i], 0)) / elapsed.Seconds())
	}
	r.sampled, r.sampledAt = now, time.Now()
}

// ResetStats makes the running counts start from zero.
func (r *Registry) ResetStats() {
	r.sampling.Lock()
	defer r.sampling.Unlock()
	now, _ := r.Totals()
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range Open {
		r.closed[i] -= now[i]
	}
}
