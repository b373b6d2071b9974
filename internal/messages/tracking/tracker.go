// Package tracking tells clients when keys that they have cached change.
package tracking

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// About what a remembered key holds besides its name, and what each of its readers adds.
	keyCost    = 256
	readerCost = 32
	// The table may take one part in so many of the machine's memory.
	machineShare = 8
)

// A Conn is a connection that invalidations can be sent to.
type Conn interface {
	pubsub.Conn
	Subscribed() bool
	Closed() bool
}

type options struct {
	broadcast, optIn, optOut, noLoop bool
	redirectID                       int64
	redirect                         Conn
	prefixes                         []string
}

// A Client is one connection's tracking. Only its own goroutine changes it, and
// that under the Tracker's mutex.
type Client struct {
	conn Conn
	id   int64 // given when tracking is first turned on
	on   bool
	options
	caching        bool // CLIENT CACHING applies to the next command
	brokenRedirect atomic.Bool
}

// NewClient returns a Client whose tracking is off.
func NewClient(conn Conn) *Client { return &Client{conn: conn} }

// On reports whether tracking is on.
func (c *Client) On() bool { return c.on }

// Redirect returns the id that invalidations go to: zero for the client itself,
// and -1 if tracking is off.
func (c *Client) Redirect() int64 {
	if !c.on {
		return -1
	}
	return c.redirectID
}

// Broadcasts reports whether the client hears of whole prefixes.
func (c *Client) Broadcasts() bool { return c.broadcast }

// A Tracker remembers who has read which keys. As in Redis, it ignores databases.
// The zero value tracks nobody.
type Tracker struct {
	active  atomic.Bool // there is a client or a remembered key
	waiting atomic.Bool // there is something pending

	mu       sync.Mutex
	clients  map[int64]*Client
	lastID   int64
	readers  map[string]map[int64]struct{} // ids, so that a closed connection is not kept alive
	items    int
	memory   memory.Buffer // of readers
	maxSize  int
	prefixes map[string]map[*Client]struct{}
	pending  map[audience]map[string]struct{}
}

// An audience gets the changed keys of one prefix in one message.
type audience struct {
	client *Client
	prefix string
}

func join[K, V comparable](sets *map[K]map[V]struct{}, key K, member V) (added bool) {
	if *sets == nil {
		*sets = map[K]map[V]struct{}{}
	}
	set := (*sets)[key]
	if set == nil {
		set = map[V]struct{}{}
		(*sets)[key] = set
	}
	before := len(set)
	set[member] = struct{}{}
	return len(set) > before
}

func (t *Tracker) enable(c *Client, o options, budget *memory.Budget) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clients == nil {
		t.clients, t.memory, t.maxSize = map[int64]*Client{}, budget.NewBuffer(memory.Output), int(budget.Machine()/machineShare)
	}
	if c.id == 0 {
		t.lastID++
		c.id = t.lastID
	}
	if o.broadcast && len(o.prefixes) == 0 {
		o.prefixes = []string{""}
	}
	added := o.prefixes
	o.prefixes = c.prefixes
	for _, prefix := range added {
		if join(&t.prefixes, prefix, c) {
			o.prefixes = append(o.prefixes, prefix)
		}
	}
	slices.Sort(o.prefixes)
	c.on, c.options = true, o
	c.brokenRedirect.Store(false)
	t.clients[c.id] = c
	t.active.Store(true)
}

// Disable turns a client's tracking off. What it has read is forgotten as it changes.
func (t *Tracker) Disable(c *Client) {
	if !c.on {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, prefix := range c.prefixes {
		if delete(t.prefixes[prefix], c); len(t.prefixes[prefix]) == 0 {
			delete(t.prefixes, prefix)
		}
	}
	c.on, c.caching, c.options = false, false, options{}
	if delete(t.clients, c.id); len(t.clients) == 0 {
		t.forgetAll()
		t.active.Store(false)
	}
}

func (t *Tracker) forgetAll() {
	if t.readers != nil {
		t.memory.Release(t.memory.Size())
		t.readers, t.items = nil, 0
	}
}

// remember notes that c has read the keys, whose shards are still held. A key that
// there is no memory for is invalidated at once.
func (t *Tracker) remember(c *Client, keys [][]byte, maxKeys int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range keys {
		readers, cost := t.readers[string(key)], readerCost
		if _, known := readers[c.id]; known {
			continue
		}
		if readers == nil {
			cost += keyCost + len(key)
		}
		if t.memory.Resize(t.memory.Size()+cost) != nil {
			c.send([]string{string(key)})
			continue
		}
		join(&t.readers, string(key), c.id)
		t.items++
		t.trim(maxKeys)
	}
}

// Trim invalidates keys until at most maxKeys are remembered. Zero means no limit.
func (t *Tracker) Trim(maxKeys int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.trim(maxKeys)
}

func (t *Tracker) trim(maxKeys int) {
	fits := func() bool { return (maxKeys == 0 || len(t.readers) <= maxKeys) && t.memory.Size() <= t.maxSize }
	if fits() {
		return
	}
	for key := range t.readers {
		if t.invalidate(key, nil); fits() {
			return
		}
	}
}

// Changed tells those who have read key. The change was made by origin, if by a client.
func (t *Tracker) Changed(key []byte, origin *Client) {
	if !t.active.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.readers[string(key)] != nil {
		t.invalidate(string(key), origin)
	}
	for prefix, clients := range t.prefixes {
		if !bytes.HasPrefix(key, []byte(prefix)) {
			continue
		}
		for c := range clients {
			if c != origin || !c.noLoop {
				join(&t.pending, audience{c, prefix}, string(key))
				t.waiting.Store(true)
			}
		}
	}
}

func (t *Tracker) invalidate(key string, origin *Client) {
	readers := t.readers[key]
	for id := range readers {
		if c := t.clients[id]; c != nil && !c.broadcast && (c != origin || !c.noLoop) {
			c.send([]string{key})
		}
	}
	t.items -= len(readers)
	t.memory.Release(keyCost + len(key) + len(readers)*readerCost)
	delete(t.readers, key)
}

// Broadcast sends what has changed under each prefix. Call it before the replies
// to the commands that made the changes leave.
func (t *Tracker) Broadcast() {
	if !t.waiting.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for to, keys := range t.pending {
		to.client.send(slices.Sorted(maps.Keys(keys)))
	}
	t.pending = nil
	t.waiting.Store(false)
}

// Flushed tells every client to drop its whole cache.
func (t *Tracker) Flushed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clients {
		c.send(nil)
	}
	t.forgetAll()
}

// Counts returns the figures of INFO.
func (t *Tracker) Counts() (clients, keys, items, prefixes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.clients), len(t.readers), t.items, len(t.prefixes)
}

// send invalidates keys, or everything if they are nil.
func (c *Client) send(keys []string) {
	to := c.conn
	if c.redirect != nil {
		to = c.redirect
	}
	w := resp.Writer{RESP3: to.RESP3()}
	switch {
	case !c.on:
		return
	case c.redirect != nil && to.Closed():
		c.reportBrokenRedirect()
		return
	case w.RESP3:
		w.Push(2)
		w.BulkString("invalidate")
	case c.redirect != nil && to.Subscribed():
		w.Push(3)
		w.BulkString("message")
		w.BulkString("__redis__:invalidate")
	default: // RESP2 has no way to mix messages with replies
		return
	}
	if keys == nil {
		w.Null()
	} else {
		w.Array(len(keys))
	}
	for _, key := range keys {
		w.BulkString(key)
	}
	to.Push(w.Take())
}

func (c *Client) reportBrokenRedirect() {
	c.brokenRedirect.Store(true)
	if w := (resp.Writer{RESP3: c.conn.RESP3()}); w.RESP3 {
		w.Push(2)
		w.BulkString("tracking-redir-broken")
		w.Int64(c.redirectID)
		c.conn.Push(w.Take())
	}
}
