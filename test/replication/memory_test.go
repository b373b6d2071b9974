package replication

import (
	"context"
	"log/slog"
	"net"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/config"
	embedded "github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

// small runs a server in this process, with room for about 12 MB of data.
func small(t *testing.T) *server {
	t.Helper()
	dir := t.TempDir()
	settings, _, err := config.Load([]string{"--dir", dir, "--save", ""}, os.Getenv, nil)
	require.NoError(t, err)
	s, err := embedded.New(settings, memory.NewBudget(32<<20), slog.New(slog.NewTextHandler(t.Output(), nil)))
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, listener) }()
	t.Cleanup(func() { stop(); assert.NoError(t, <-done) })
	return serverOf(t, &harness.Process{Addr: listener.Addr().String(), Dir: dir})
}

func TestACopyThatDoesNotFitBesideTheOldDataGoesByWayOfAFile(t *testing.T) {
	for name, oldKeys := range map[string]int{"known beforehand": 900, "found on the way": 700} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary, replica := bitloom(t), small(t)
			primary.fill("new", 1100, 8192)
			replica.fill("old", oldKeys, 8192)
			wire := newProxy(t, primary.Addr)
			wire.cutAfter(8 << 20)
			replica.point(wire.addr)
			harness.Await(t, "the copy to fail", func() bool { return wire.left.Load() <= 0 && replica.Info("master_sync_in_progress") == "0" })
			assert.Len(t, replica.Do("KEYS", "old*").Elems, oldKeys)

			wire.mend()
			replica.catchUp(primary)
			assert.Equal(t, "1100", replica.must("DBSIZE"))
			assert.Equal(t, primary.must("GET new7"), replica.must("GET new7"))
			left, err := os.ReadDir(replica.Dir)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}

func TestDataThatCannotFitStopsTheLink(t *testing.T) {
	t.Parallel()
	primary, streamed, copied := bitloom(t), small(t), small(t)
	streamed.follow(primary.Addr)
	primary.fill("k", 2500, 8192)
	copied.must("SET old 1")
	copied.point(primary.Addr)
	streamed.awaitCause("memory")
	copied.AwaitInfo("master_link_halted", "1")
	assert.Contains(t, copied.Info("master_link_error"), "memory")
	assert.Equal(t, "1", copied.must("GET old"))
}

func TestAFilterThatCannotGrowStopsTheLink(t *testing.T) {
	t.Parallel()
	for _, writes := range [][]string{
		{"BF.RESERVE f 0.001 1000 EXPANSION 32768", "BF.MADD f"},
		{"CF.RESERVE f 1024 EXPANSION 32768", "CF.INSERT f ITEMS"},
	} {
		for i := range 1100 {
			writes[1] += " " + strconv.Itoa(i)
		}
		addr, _ := fakePrimary(t, fullCopy("")+stream(writes...))
		replica := small(t)
		replica.point(addr)
		replica.AwaitInfo("master_link_halted", "1")
		assert.Contains(t, replica.Info("master_link_error"), "OOM")
	}
}

func TestACopyOnItsWayThroughAFileLeavesNothingForACrashToStrand(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, unfinishedCopy(7, "\x00\x01k\x80\x00\x10\x00\x00"+noise(100_000)))
	replica := small(t)
	replica.fill("old", 900, 8192)
	replica.point(addr)
	replica.AwaitInfo("master_sync_in_progress", "1")
	harness.Await(t, "part of the copy", func() bool { return replica.number("master_sync_read_bytes") > 100_000 })
	left, err := os.ReadDir(replica.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
