package replication

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// features are what some writes need and Redis 7.0 does not have. Replicas send the bits to their primaries.
type features uint32

const (
	// extensions are commands whose effect can also be had from standard ones.
	extensions features = 1 << iota
	dictionaries
	fieldExpiry
	redisBloom

	featureCount          = iota
	allFeatures  features = 1<<featureCount - 1
)

var featureNames = [featureCount]string{
	"commands that other servers lack or may run with another result",
	"dictionaries of ids, which only Bitloom has",
	"hash fields that expire, which need Redis 8",
	"filters or sketches, which need RedisBloom (if every replica has it, set replicas-have-redisbloom)",
}

func (f features) String() string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", and ")
}

// A dialect is what the stream may say and has said. Avoiding a feature only keeps replicas
// connected. What keeps them right is that none is ever sent a part that used one it lacks.
type dialect struct {
	avoided atomic.Uint32
	// used is set before a write enters the backlog, and settle moves it to usedUpTo.
	used     atomic.Uint32
	usedUpTo [featureCount]atomic.Int64

	extensionsLacked time.Time
}

// avoid goes on avoiding extensions for a while, so that a replica can come back and resume.
func (d *dialect) avoid(lacked features, linger time.Duration) {
	if lacked&extensions != 0 {
		d.extensionsLacked = time.Now()
	} else if time.Since(d.extensionsLacked) < linger {
		lacked |= extensions
	}
	d.avoided.Store(uint32(lacked))
}

func (d *dialect) use(f features) {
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
	d.used.Store(uint32(allFeatures))
	d.settle(0)
}

// usedAfter returns the features that the backlog may use after offset.
func (d *dialect) usedAfter(offset int64) features {
	used := features(d.used.Load())
	for i := range d.usedUpTo {
		if d.usedUpTo[i].Load() > offset {
			used |= 1 << i
		}
	}
	return used
}

func featuresOf(data persist.Copy, format codec.Format) (needed features) {
	for object := range data.Objects {
		switch object.(type) {
		case value.Dict:
			needed |= dictionaries
		case value.Bloom, value.Cuckoo, value.CountMin, value.TopK:
			needed |= redisBloom
		}
	}
	return needed | either(format != new(rdb.Survey).Portable(), fieldExpiry, 0)
}
