//go:build linux

package stress

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const kib, mib = 1 << 10, 1 << 20

func TestMain(m *testing.M) { harness.Main(m) }

// A server is Bitloom, a client of it, and what it held before any load.
type server struct {
	*harness.Process
	*harness.Client
	t       *testing.T
	metrics string // the URL

	goroutinesAtRest, socketsAtRest int
}

// start runs a server, which persists only if dir is given.
func start(t *testing.T, dir string, flags ...string) *server {
	t.Helper()
	port, err := harness.FreePort()
	require.NoError(t, err)
	options := harness.BitloomOptions(t, append(flags, "--metrics-port", port)...)
	options.Dir = dir
	process, err := harness.Start(options)
	require.NoError(t, err)
	s := &server{Process: process, t: t, metrics: "http://127.0.0.1:" + port + "/metrics"}
	t.Cleanup(func() {
		if output := s.end(os.Kill); t.Failed() {
			log, _, _ := strings.Cut(output, "SIGQUIT")
			t.Logf("the server's last words:\n%s", log[max(len(log)-2*kib, 0):])
		}
		_ = s.Stop() // for its directory
	})
	s.Client = s.Connect(t, harness.RESP2)
	s.must("PING")
	s.socketsAtRest, s.goroutinesAtRest = s.sockets(), s.gauge("go_goroutines")
	return s
}

// end returns all that the server printed.
func (s *server) end(signal os.Signal) string {
	s.Signal(signal)
	output, _ := s.Wait()
	for _, sign := range []string{"DATA RACE", "after a fault", "panic:"} {
		if at := strings.Index(output, sign); at >= 0 {
			s.t.Errorf("%.8000s", output[at:])
		}
	}
	return output
}

var ownLine = regexp.MustCompile(`/internal/\w+[\w/]*\.go:\d+`)

// endWithoutLeaks is for when every client but the server's own has left. It reads the stacks that
// SIGQUIT prints, because a count cannot tell a leak from the bounded pool of idle workers.
func (s *server) endWithoutLeaks() {
	s.t.Helper()
	s.AwaitInfo("connected_clients", "1") // or a full server would refuse the next
	s.Conn.Close()                        // with the buffers that it has grown
	s.Client = s.Connect(s.t, harness.RESP2)
	s.AwaitInfo("connected_clients", "1")
	harness.Await(s.t, "the sockets to close", func() bool { return s.sockets() <= s.socketsAtRest })
	s.must("SCRIPT FLUSH")
	harness.Await(s.t, "the buffers to be given back", func() bool {
		return s.InfoInt("mem_clients_normal")-s.InfoInt("repl_backlog_histlen") < 192*kib
	})

	total, alike := 0, map[string]int{}
	for stack := range strings.SplitSeq(s.end(syscall.SIGQUIT), "\n\n") {
		idleWorker := strings.Contains(stack, "(*Loop).work") && !strings.Contains(stack, "serveQueue")
		if strings.HasPrefix(stack, "goroutine ") && strings.Contains(stack, "bitloom/bitloom/") && !idleWorker {
			total++
			alike[strings.Join(ownLine.FindAllString(stack, -1), " ")]++
		}
	}
	require.Positive(s.t, total)
	assert.LessOrEqual(s.t, total, s.goroutinesAtRest, alike)
	for stack, count := range alike {
		assert.LessOrEqual(s.t, count, 2, "goroutines at %s", stack)
	}
}

// must runs a command whose words are parted by spaces.
func (s *server) must(line string) harness.Reply {
	s.t.Helper()
	reply := s.Do(strings.Fields(line)...)
	require.NoError(s.t, reply.Err(), line)
	return reply
}

// dial opens a connection and sends commands, without reading their replies.
func (s *server) dial(lines ...string) *harness.Conn {
	s.t.Helper()
	conn := s.Connect(s.t, harness.RESP2).Conn
	for _, line := range lines {
		require.NoError(s.t, conn.Send(strings.Fields(line)))
	}
	return conn
}

func (s *server) resident() int {
	s.t.Helper()
	size, err := s.ResidentBytes()
	require.NoError(s.t, err)
	return int(size)
}

func (s *server) sockets() (count int) {
	files, _ := filepath.Glob("/proc/" + strconv.Itoa(s.Pid()) + "/fd/*")
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}

// gauge scrapes one metric.
func (s *server) gauge(name string) int {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.metrics, nil)
	require.NoError(s.t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	_, rest, _ := strings.Cut(string(page), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(s.t, err, name)
	return int(value)
}

func receive(t *testing.T, conn *harness.Conn) harness.Reply {
	t.Helper()
	reply, err := conn.Receive()
	require.NoError(t, err)
	return reply
}

func number(s *server, line string) int {
	s.t.Helper()
	n, err := s.must(line).Int()
	require.NoError(s.t, err)
	return int(n)
}
