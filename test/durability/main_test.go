// Package durability stops, kills and restarts real servers, and looks at what they kept.
//
// For a long run of kills:
//
//	BITLOOM_SEED=7 go test ./test/durability -run Kill -kills 200 -v
//
// Each directory in testdata was written by the server that it is named after. Every later
// version must open them all, so add to them and never change one.
package durability

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type command = []string

// A server is Bitloom with its default persistence, and a client of it.
type server struct {
	*harness.Process
	*harness.Client
	t *testing.T
}

// launch does not wait, so the result has no client yet.
func launch(t *testing.T, dir string, flags ...string) *server {
	t.Helper()
	options := harness.BitloomOptions(t, flags...)
	options.Dir = dir
	process, err := harness.Launch(options)
	require.NoError(t, err)
	s := &server{Process: process, t: t}
	t.Cleanup(s.kill)
	return s
}

func start(t *testing.T, dir string, flags ...string) *server {
	t.Helper()
	s := launch(t, dir, flags...)
	if err := s.AwaitReady(); err != nil {
		t.Fatal(err, s.Stop())
	}
	s.Client = s.Connect(t, harness.RESP2)
	return s
}

func (s *server) kill() {
	s.Signal(os.Kill)
	output, _ := s.Wait()
	require.NotContains(s.t, output, "DATA RACE")
}

// must runs commands whose words are parted by spaces, and returns the text of the last reply.
func (s *server) must(lines ...string) (text string) {
	s.t.Helper()
	for _, line := range lines {
		reply := s.Do(strings.Split(line, " ")...)
		require.NoError(s.t, reply.Err(), line)
		text = reply.Text
	}
	return text
}

func namesIn(t *testing.T, dir ...string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(dir...))
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// copyOf returns a new directory with all that dir holds, but for the given names.
func copyOf(t *testing.T, dir string, without ...string) string {
	t.Helper()
	to := t.TempDir()
	require.NoError(t, os.CopyFS(to, os.DirFS(dir)))
	for _, name := range without {
		require.NoError(t, os.RemoveAll(filepath.Join(to, name)))
	}
	return to
}

// ways are the parts of a volume that each hold all its data, and the files to leave out for them.
var ways = map[string][]string{"snapshot": {"appendonlydir", "appendonly.aof"}, "log": {"dump.rdb"}, "both": nil}
