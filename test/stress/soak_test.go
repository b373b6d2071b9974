//go:build linux

package stress

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

var (
	soakFor = flag.Duration("soak", 0, "how long the soak lasts, if that is more than its fewest rounds take")
	rest    = flag.Float64("rest", 0, "how long the soak rests after each round, as a multiple of the round's time")
)

const (
	workers, linesPerRound = 6, 50
	fewestRounds           = 12
	roundsPerComparison    = 50
)

var policies = []string{"allkeys-lru", "allkeys-random", "allkeys-lfu"}

type soak struct {
	t                *testing.T
	primary, replica *server
}

func TestASoakEndsWithEqualCopiesLevelMemoryAndNoLeaks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	primary := start(t, dir, "--notify-keyspace-events", "KEA", "--repl-backlog-size", "8mb")
	host, port, _ := net.SplitHostPort(primary.Addr)
	s := &soak{t: t, primary: primary, replica: start(t, t.TempDir(), "--replicaof", host, port)}
	s.replica.AwaitInfo("master_link_status", "up")

	var primarySizes, replicaSizes []int
	for round, end := 1, time.Now().Add(*soakFor); !t.Failed() && (round <= fewestRounds || time.Now().Before(end)); round++ {
		began := time.Now()
		s.round(round)
		primarySizes, replicaSizes = append(primarySizes, primary.resident()), append(replicaSizes, s.replica.resident())
		if round%roundsPerComparison == 0 {
			s.compare()
			s.replica.must("REPLICAOF NO ONE") // only now, because a full copy would hide a difference
			s.replica.must("REPLICAOF " + host + " " + port)
			t.Logf("round %d: primary %s; replica %s", round, primary.vitals(), s.replica.vitals())
		}
		time.Sleep(time.Duration(*rest * float64(time.Since(began))))
	}
	want := s.compare()
	for field := range strings.FieldsSeq("total_commands_processed expired_keys expired_subkeys evicted_keys " +
		"aof_rewrites rdb_saves sync_full sync_partial_ok") {
		harness.Await(t, field, func() bool { return primary.InfoInt(field) > 0 })
		t.Log(field, primary.Info(field))
	}
	assertLevel(t, "primary", primarySizes)
	assertLevel(t, "replica", replicaSizes)

	s.replica.must("REPLICAOF NO ONE")
	s.replica.must("FLUSHALL")
	s.replica.AwaitInfo("used_memory_dataset", "0")
	s.replica.endWithoutLeaks()
	primary.endWithoutLeaks()
	assertSame(t, want, start(t, dir).Contents()) // the log has it all after a crash
}

func (s *soak) round(round int) {
	s.primary.must("CONFIG SET maxmemory 8mb maxmemory-policy " + policies[round%len(policies)])
	var listening, working sync.WaitGroup
	listeners := []*harness.Conn{
		s.primary.dial("PSUBSCRIBE news:* __keyevent@0__:e*"),
		s.primary.dial("HELLO 3", "CLIENT TRACKING ON BCAST PREFIX day:"),
		s.replica.dial("PSUBSCRIBE news:*"),
		s.replica.dial("GET day:0", "BITCOUNT week:0", "HGETALL hash:0", "PFCOUNT hll:0 hll:1", "KEYS *"),
	}
	for _, conn := range listeners {
		listening.Go(func() { _, _ = io.Copy(io.Discard, conn) })
	}
	for worker := range workers {
		random := seeded.Stream(s.t, round*workers+worker)
		working.Go(func() { assert.NoError(s.t, work(s.primary.Addr, random, linesPerRound)) })
	}
	s.disturb(round)
	working.Wait()
	for _, conn := range listeners {
		conn.Close()
	}
	listening.Wait()
}

// disturb does what an operator might. A job is refused while another runs, so replies are ignored.
func (s *soak) disturb(round int) {
	switch round % 4 {
	case 0:
		s.primary.Do("BGSAVE", "SCHEDULE")
		s.replica.Do("BGREWRITEAOF")
	case 1:
		s.primary.Do("BGREWRITEAOF")
		s.replica.Do("BGSAVE", "SCHEDULE")
	case 2:
		s.primary.gauge("go_goroutines")
		s.primary.must("CLIENT LIST")
	case 3:
		s.awaitReplica() // so that it can resume from the backlog
		s.primary.must("CLIENT KILL TYPE replica")
		s.awaitReplica()
	}
}

func (s *soak) awaitReplica() {
	s.primary.must("INCR waits")
	require.Equal(s.t, 1, number(s.primary, "WAIT 1 0"))
}

// compare stops the data from changing, and returns it once the replica is seen to have the same.
func (s *soak) compare() map[string]string {
	s.primary.must("CONFIG SET maxmemory 0")
	time.Sleep(briefly)
	s.awaitReplica()
	contents := s.primary.Contents()
	assertSame(s.t, contents, s.replica.Contents())
	return contents
}

// assertSame prints only the keys that differ.
func assertSame(t *testing.T, want, got map[string]string) {
	t.Helper()
	require.NotEmpty(t, want)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	for key, value := range want {
		require.Equal(t, value, got[key], key)
	}
}

// assertLevel compares the medians of the last two thirds. The first is for filling up.
func assertLevel(t *testing.T, name string, sizes []int) {
	t.Helper()
	var medians [3]int
	for i := range medians {
		third := slices.Sorted(slices.Values(sizes[i*len(sizes)/3 : (i+1)*len(sizes)/3]))
		medians[i] = third[len(third)/2] / mib
	}
	t.Logf("the %s's resident memory over %d rounds: medians of %v MiB, at most %d", name, len(sizes), medians, slices.Max(sizes)/mib)
	growth := 1.1
	if len(sizes) < roundsPerComparison { // it is still filling up
		growth = 1.5
	}
	assert.Less(t, float64(medians[2]), growth*float64(medians[1]), name)
}

func (s *server) vitals() string {
	return fmt.Sprintf("%d MiB resident, %d MiB of heap, %d goroutines", s.resident()/mib,
		s.gauge("go_memstats_heap_alloc_bytes")/mib, s.gauge("go_goroutines"))
}
