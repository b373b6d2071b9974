//go:build cgroup

package container

import (
	"encoding/binary"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	mib        = 1 << 20
	usualLimit = 512 * mib
)

type command = []string

// A server is Bitloom with its default persistence in a cgroup, and a client of it.
type server struct {
	*harness.Process
	*harness.Client
	t       *testing.T
	group   harness.Cgroup
	limit   int
	options harness.Options
}

func start(t *testing.T, limit int, flags ...string) *server {
	t.Helper()
	return startIn(t, t.TempDir(), limit, flags...)
}

func startIn(t *testing.T, dir string, limit int, flags ...string) *server {
	t.Helper()
	group, err := harness.NewCgroup(limit)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, group.Remove()) })
	s := &server{t: t, group: group, limit: limit, options: harness.BitloomOptions(t, flags...)}
	s.options.Dir, s.options.Prefix = dir, s.group.Prefix()
	t.Cleanup(s.kill)
	s.launch()
	return s
}

func (s *server) launch() {
	s.t.Helper()
	var err error
	s.Process, err = harness.Launch(s.options)
	require.NoError(s.t, err)
	require.NoError(s.t, s.AwaitReady())
	s.Client = s.Connect(s.t, harness.RESP2)
	require.Equal(s.t, s.limit, s.InfoInt("total_system_memory"))
}

// kill fails the test if the kernel has come first, or the server has met a fault.
func (s *server) kill() {
	s.t.Helper()
	s.Signal(os.Kill)
	output, _ := s.Wait()
	kills, err := s.group.Kills()
	require.NoError(s.t, err)
	assert.Zero(s.t, kills, "kills by the kernel")
	assert.NotRegexp(s.t, "fault|panic|fatal", output)
	if s.t.Failed() {
		s.t.Log(output)
	}
}

// reopens checks that the data is the same after a kill and a start under the same limit.
func (s *server) reopens() {
	s.t.Helper()
	before := s.Contents()
	s.kill()
	s.launch()
	require.Equal(s.t, before, s.Contents())
}

func (s *server) must(args ...string) string {
	s.t.Helper()
	reply := s.Do(args...)
	require.NoError(s.t, reply.Err(), "%.40q", args[:min(len(args), 3)])
	return reply.Text
}

func (s *server) rewriteLog() {
	s.t.Helper()
	s.awaitJobs()
	s.must("BGREWRITEAOF")
	s.awaitJobs()
	require.Equal(s.t, "ok", s.Info("aof_last_bgrewrite_status"))
}

func (s *server) awaitJobs() {
	s.t.Helper()
	s.AwaitInfo("aof_rewrite_scheduled", "0")
	s.AwaitInfo("aof_rewrite_in_progress", "0")
}

func (s *server) follow(primary *server) {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(primary.Addr)
	s.must("REPLICAOF", host, port)
}

func (s *server) catchUp(primary *server) {
	s.t.Helper()
	id, offset := primary.Info("master_replid"), primary.InfoInt("master_repl_offset")
	await(s.t, "the replica to catch up", func() bool {
		require.Equal(s.t, "0", s.Info("master_link_halted"), s.Do("INFO", "replication").Text)
		return s.Info("master_link_status") == "up" && s.Info("master_replid") == primary.Info("master_replid") &&
			(id != s.Info("master_replid") || s.InfoInt("master_repl_offset") >= offset)
	})
}

// stall sends a command on a connection of its own, and reads nothing.
func (s *server) stall(args ...string) *harness.Conn {
	s.t.Helper()
	conn := s.Connect(s.t, harness.RESP2).Conn
	require.NoError(s.t, conn.Send(args))
	return conn
}

// fill repeats a command until the data takes size bytes, or is refused for lack of memory.
func (s *server) fill(size int, next func(i int) command) {
	s.t.Helper()
	for i := 0; s.InfoInt("used_memory") < size; i++ {
		if reply := s.Do(next(i)...); reply.Err() != nil {
			require.True(s.t, strings.HasPrefix(reply.Text, "OOM"), reply.Text)
			return
		}
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(2 * harness.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(giveUp), "waited in vain for %s", what)
	}
}

// noise returns bytes that do not compress.
func noise(seed, length int) string {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], uint64(seed))
	p := make([]byte, length)
	_, _ = rand.NewChaCha8(key).Read(p)
	return string(p)
}

func itoa(n int) string { return strconv.Itoa(n) }

// repeated returns start followed by the words of count items.
func repeated(start command, count int, item func(i int) []string) command {
	for i := range count {
		start = append(start, item(i)...)
	}
	return start
}
