// Package replication links real servers, breaks the links, and looks at what each end holds.
// The build tag redis adds Redis 8.8 and its Sentinel, which must be on PATH.
package replication

import (
	"flag"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // most tests wait for a timer, and need no core meanwhile
	harness.Main(m)
}

type command = []string

// A server is a process and a client of it.
type server struct {
	*harness.Process
	*harness.Client
	t *testing.T
}

type starter func(t *testing.T, flags ...string) *server

func serverOf(t *testing.T, process *harness.Process) *server {
	t.Helper()
	return &server{process, process.Connect(t, harness.RESP2), t}
}

func bitloom(t *testing.T, flags ...string) *server {
	t.Helper()
	return serverOf(t, harness.Bitloom(t, flags...))
}

// mortal starts a server that the test may kill. With a directory, it has its default persistence.
func mortal(t *testing.T, dir string, flags ...string) *server {
	t.Helper()
	options := harness.BitloomOptions(t, flags...)
	options.Dir = dir
	return startMortal(t, options)
}

func startMortal(t *testing.T, options harness.Options) *server {
	t.Helper()
	process, err := harness.Start(options)
	require.NoError(t, err)
	s := serverOf(t, process)
	t.Cleanup(func() { s.kill() })
	return s
}

// kill returns the server's log.
func (s *server) kill() string {
	s.Signal(os.Kill)
	output, _ := s.Wait()
	_ = s.Stop() // removes its files
	require.NotContains(s.t, output, "DATA RACE")
	return output
}

// pair returns a primary and its replica, whose link is up.
func pair(t *testing.T, flags ...string) (primary, replica *server) {
	t.Helper()
	primary, replica = bitloom(t, flags...), bitloom(t, flags...)
	replica.follow(primary.Addr)
	return primary, replica
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}

func (s *server) point(addr string) { s.must("REPLICAOF 127.0.0.1 " + portOf(addr)) }

func (s *server) follow(addr string) {
	s.t.Helper()
	s.point(addr)
	s.AwaitInfo("master_link_status", "up")
}

// say sends words parted by spaces, and returns the reply's text, which may be an error's.
func (s *server) say(line string) string {
	s.t.Helper()
	return s.Do(strings.Fields(line)...).Text
}

// must returns the text of the last reply.
func (s *server) must(lines ...string) (text string) {
	s.t.Helper()
	for _, line := range lines {
		reply := s.Do(strings.Fields(line)...)
		require.NoError(s.t, reply.Err(), line)
		text = reply.Text
	}
	return text
}

func (s *server) number(field string) int {
	s.t.Helper()
	n, err := strconv.Atoi(s.Info(field))
	require.NoError(s.t, err)
	return n
}

// another returns a second connection.
func (s *server) another() *server { return serverOf(s.t, s.Process) }

func (s *server) receive() harness.Reply {
	s.t.Helper()
	reply, err := s.Conn.Receive()
	require.NoError(s.t, err)
	return reply
}

func (s *server) awaitCause(part string) {
	s.t.Helper()
	harness.Await(s.t, part, func() bool {
		_, cause, _ := strings.Cut(s.must("INFO replication"), "master_link_error:")
		return strings.Contains(cause, part)
	})
}

// catchUp waits until s has all that primary has now.
func (s *server) catchUp(primary *server) {
	s.t.Helper()
	id, offset := primary.Info("master_replid"), primary.number("master_repl_offset")
	harness.Await(s.t, "the replica to catch up", func() bool { return s.Info("master_replid") == id && s.number("master_repl_offset") >= offset })
}

func (s *server) equals(primary *server) {
	s.t.Helper()
	s.catchUp(primary)
	require.Equal(s.t, primary.Contents(), s.Contents())
}

// fill sets so many keys to values that do not compress.
func (s *server) fill(prefix string, keys, size int) {
	s.t.Helper()
	for i := range keys {
		require.NoError(s.t, s.Do("SET", prefix+strconv.Itoa(i), noise(size)).Err())
	}
}
