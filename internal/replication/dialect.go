package replication

import (
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/feature"
)

// A dialect is what the stream may say and has said. Avoiding a feature only keeps replicas
// connected. What keeps them right is that none is ever sent a part that used one it lacks.
type dialect struct {
	avoided atomic.Uint32
	// used is set before a write enters the backlog, and settle moves it to usedUpTo.
	used     atomic.Uint32
	usedUpTo [feature.Count]atomic.Int64

	extensionsLacked time.Time
}

// avoid goes on avoiding extensions for a while, so that a replica can come back and resume.
func (d *dialect) avoid(lacked feature.Set, linger time.Duration) {
	if lacked&feature.Extensions != 0 {
		d.extensionsLacked = time.Now()
	} else if time.Since(d.extensionsLacked) < linger {
		lacked |= feature.Extensions
	}
	d.avoided.Store(uint32(lacked))
}

func (d *dialect) use(f feature.Set) {
	if d.used.Load()&uint32(f) != uint32(f) {
		d.used.Or(uint32(f))
	}
}

// settle is told the backlog's end while no write is under way.
func (d *dialect) settle(end int64) {
	for i := range d.usedUpTo {
		if d.used.Load()&(1<<i) != 0 {
			d.usedUpTo[i].Store(end)
		}
	}
	d.used.Store(0)
}

// restart is for a backlog that starts afresh.
func (d *dialect) restart() {
	d.used.Store(uint32(feature.All))
	d.settle(0)
}

// usedAfter returns the features that the backlog may use after offset.
func (d *dialect) usedAfter(offset int64) feature.Set {
	used := feature.Set(d.used.Load())
	for i := range d.usedUpTo {
		if d.usedUpTo[i].Load() > offset {
			used |= 1 << i
		}
	}
	return used
}
