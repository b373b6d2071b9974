package replication

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// measuring returns a function that adds to the digest k, with queries between the writes on the given servers.
func measuring(t *testing.T) func(primary *server, readers ...*server) {
	t.Helper()
	random := seeded.Rand(t)
	return func(primary *server, readers ...*server) {
		for range 30 {
			for _, reader := range readers {
				if random.IntN(3) == 0 {
					reader.must([]string{"TDIGEST.QUANTILE k 0.5", "TDIGEST.RANK k 0", "DUMP k"}[random.IntN(3)])
				}
			}
			add := []byte("TDIGEST.ADD k")
			for range 1 + random.IntN(20) {
				add = fmt.Append(add, " ", random.NormFloat64())
			}
			primary.must(string(add))
		}
	}
}

func TestQueriesAndSnapshotsLeaveATDigestEqualOnEveryServer(t *testing.T) {
	t.Parallel()
	primary, early := pair(t)
	measure, late := measuring(t), bitloom(t)
	primary.must("TDIGEST.CREATE k COMPRESSION 30")
	early.catchUp(primary)
	measure(primary, primary, early)
	early.equals(primary)

	measure(primary)
	late.follow(primary.Addr) // its copy has the buffer merged
	measure(primary, primary, early, late)
	primary.must("TDIGEST.MERGE sum 1 k", "COPY k copy", "TDIGEST.ADD copy 0.1 0.2", "TDIGEST.ADD k 0.3")
	early.equals(primary)
	late.equals(primary)
}

func TestATDigestStaysEqualWhenAFailoverFollowsAFullCopy(t *testing.T) {
	t.Parallel()
	primary, early := pair(t)
	measure, late := measuring(t), bitloom(t)
	primary.must("TDIGEST.CREATE k COMPRESSION 30")
	measure(primary)
	late.follow(primary.Addr)
	early.catchUp(primary)

	early.must("REPLICAOF NO ONE")
	late.follow(early.Addr)
	measure(early)
	late.equals(early)
	assert.Zero(t, early.number("sync_full"))
}

func TestTheLogOfAPrimaryOrAReplicaRestoresAQueriedTDigest(t *testing.T) {
	t.Parallel()
	dirs := []string{t.TempDir(), t.TempDir()}
	primary, replica := mortal(t, dirs[0], "--appendonly", "yes"), mortal(t, dirs[1], "--appendonly", "yes")
	replica.follow(primary.Addr)
	primary.must("TDIGEST.CREATE k COMPRESSION 30")
	measuring(t)(primary, primary)
	replica.catchUp(primary)
	want := primary.must("DUMP k")
	for i, s := range []*server{primary, replica} {
		s.must("PING")
		s.kill()
		assert.Equal(t, want, mortal(t, dirs[i], "--appendonly", "yes").must("DUMP k"))
	}
}
