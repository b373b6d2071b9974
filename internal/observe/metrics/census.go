package metrics

import (
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

var (
	dataBytes  = gauge("data_bytes", "Memory that data holds, by type. The type keys is all names and the short strings.", "type")
	savedBytes = gauge("compression_saved_bytes", "How much more memory bitmaps and long strings would hold as plain bytes.")
)

// restPerObject keeps a census to a few hundredths of a core, however often it is asked for.
const restPerObject = 2 * time.Microsecond

// A census remembers the latest one.
type census struct {
	store  *keyspace.Store
	mu     sync.Mutex
	latest keyspace.Census
	stale  time.Time
}

func (c *census) collect(out sink) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().After(c.stale) {
		c.latest = c.store.NewLocker().Census(sched.Yield)
		c.stale = time.Now().Add(time.Duration(c.latest.Objects) * restPerObject)
	}
	out.add(dataBytes, float64(c.latest.Packed), "keys")
	for label, size := range c.latest.Types {
		out.add(dataBytes, float64(size), label)
	}
	out.add(savedBytes, float64(c.latest.Saved))
}
