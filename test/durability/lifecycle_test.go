package durability

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// shutDown sends a signal or a command, and waits for a clean exit.
func (s *server) shutDown(how string) (output string) {
	s.t.Helper()
	if signal := map[string]os.Signal{"SIGTERM": syscall.SIGTERM, "SIGINT": os.Interrupt}[how]; signal != nil {
		s.Signal(signal)
	} else {
		reply, err := s.Conn.Do(strings.Fields(how)...)
		require.Error(s.t, err, "%s was answered with %q", how, reply.Raw)
	}
	output, err := s.Wait()
	require.NoError(s.t, err, output)
	return output
}

func TestEachWayToStopLeavesTheFilesThatItShould(t *testing.T) {
	t.Parallel()
	both, log, snapshot := []string{"appendonlydir", "dump.rdb"}, []string{"appendonlydir"}, []string{"dump.rdb"}
	for _, c := range []struct {
		how          string
		flags, files []string
	}{
		{"SIGTERM", nil, both},
		{"SIGINT", nil, both},
		{"SHUTDOWN", nil, both},
		{"SHUTDOWN NOSAVE NOW", nil, log},
		{"SIGTERM", []string{"--appendonly", "no"}, snapshot},
		{"SHUTDOWN NOSAVE", []string{"--appendonly", "no"}, nil},
		{"SIGTERM", []string{"--save", ""}, nil},
		{"SHUTDOWN", []string{"--save", ""}, nil},
		{"SHUTDOWN SAVE", []string{"--save", ""}, snapshot},
		{"SIGTERM", []string{"--save", "", "--appendonly", "yes"}, log},
	} {
		s := start(t, t.TempDir(), c.flags...)
		s.must("SET v 1")
		s.shutDown(c.how)
		assert.Equal(t, c.files, namesIn(t, s.Dir), "%+v", c)
		assert.Equal(t, c.files == nil, start(t, s.Dir, c.flags...).Do("GET", "v").IsNull(), "%+v", c)
	}
}

func TestABadShutdownCommandStopsNothing(t *testing.T) {
	s := start(t, t.TempDir())
	assert.Equal(t, "ERR syntax error", s.Do("SHUTDOWN", "SAVE", "NOSAVE").Text)
	assert.Equal(t, "ERR syntax error", s.Do("SHUTDOWN", "ABORT", "NOW").Text)
	assert.Equal(t, "ERR No shutdown in progress.", s.Do("SHUTDOWN", "ABORT").Text)
	s.must("SET v 1")
}

func TestAServerThatCannotSaveStaysUpUntilItCanOrIsForced(t *testing.T) {
	t.Parallel()
	for _, forced := range []bool{false, true} {
		s := start(t, t.TempDir(), "--appendonly", "no", "--stop-writes-on-bgsave-error", "no")
		obstacle := filepath.Join(s.Dir, "dump.rdb")
		require.NoError(t, os.Mkdir(obstacle, 0o755))
		s.must("INCR v")
		s.Signal(syscall.SIGTERM)
		s.AwaitInfo("rdb_last_bgsave_status", "err")
		assert.Equal(t, "ERR Errors trying to SHUTDOWN. Check logs.", s.Do("SHUTDOWN").Text)
		s.must("INCR v")
		if forced {
			assert.Contains(t, s.shutDown("SHUTDOWN FORCE"), "Not shutting down")
			continue
		}
		require.NoError(t, os.Remove(obstacle))
		s.shutDown("SIGTERM")
		assert.Equal(t, "2", start(t, s.Dir).must("GET v"))
	}
}

func TestAShutdownUnderWritesSavesAllThatWasAcknowledged(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), "--appendonly", "no")
	acknowledged := s.must("INCR n")
	s.Signal(syscall.SIGTERM)
	for reply, err := s.Conn.Do("INCR", "n"); err == nil; reply, err = s.Conn.Do("INCR", "n") {
		acknowledged = reply.Text
	}
	require.NoError(t, s.Stop())
	assert.Equal(t, acknowledged, start(t, s.Dir).must("GET n"))
}

func TestTwoServersCannotShareADirectory(t *testing.T) {
	first := start(t, t.TempDir())
	output, err := launch(t, first.Dir).Wait()
	require.Error(t, err)
	assert.Contains(t, output, "another server is using this directory")
	first.must("SET v 1")
	first.kill()
	assert.Equal(t, "1", start(t, first.Dir).must("GET v"))
}

func TestDuringALongLoadClientsAreToldAndASignalStopsItWithoutSaving(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	slow := harness.AppendCommand(nil, "SET", "a", strings.Repeat("x", 4<<20))
	for range 500_000 { // a terabyte or two of work
		slow = harness.AppendCommand(slow, "BITOP", "NOT", "a", "a")
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "appendonly.aof"), slow, 0o644))
	s := launch(t, dir)
	require.Eventually(t, func() bool {
		conn, err := harness.Dial(s.Addr, harness.RESP2)
		return err == nil && conn.Close() == nil
	}, harness.Patience, 5*time.Millisecond)
	s.Client = s.Connect(t, harness.RESP2)
	for _, args := range []command{{"PING"}, {"GET", "a"}, {"SET", "b", "1"}, {"DBSIZE"}, {"SAVE"}, {"BGSAVE"}, {"FLUSHALL"}} {
		assert.Equal(t, "LOADING Redis is loading the dataset in memory", s.Do(args...).Text, args)
	}
	assert.Equal(t, "1", s.Info("loading"))
	assert.Equal(t, strconv.Itoa(len(slow)), s.Info("loading_total_bytes"))
	assert.NotContains(t, s.shutDown("SIGTERM"), "Ready to accept")
	assert.Equal(t, []string{"appendonly.aof"}, namesIn(t, dir))
}

func TestSettingsChangeAtRunTime(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), "--save", "")
	s.must("INCR n", "CONFIG SET appendonly yes appendfsync always", "INCR n")
	s.AwaitInfo("aof_rewrite_in_progress", "0")
	s.must("INCR n")
	assert.Equal(t, "3", start(t, copyOf(t, s.Dir)).must("GET n"))

	s.must("CONFIG SET auto-aof-rewrite-min-size 1kb", "SET pad "+strings.Repeat("x", 2000))
	s.AwaitInfo("aof_rewrites", "2")

	s.must("CONFIG SET appendonly no", "INCR n")
	s.Do("CONFIG", "SET", "save", "1 1")
	s.AwaitInfo("rdb_changes_since_last_save", "0")
	assert.Equal(t, "0", s.Info("aof_enabled"))
	s.kill()
	assert.Equal(t, "4", start(t, s.Dir).must("GET n"))
}

func TestTheLogHoldsRenamedCommandsUnderTheirOwnNames(t *testing.T) {
	s := start(t, t.TempDir(), "--rename-command", "INCR", "bump", "--rename-command", "EXEC", "go", "--rename-command", "SELECT", "")
	s.must("bump n", "MULTI", "bump n", "go")
	s.kill()
	assert.Equal(t, "2", start(t, s.Dir, "--rename-command", "INCR", "", "--rename-command", "MULTI", "").must("GET n"))
}

func TestAWriteThatTheLogCannotTakeIsNeverAcknowledged(t *testing.T) {
	tooLarge := command{"SET", "large", strings.Repeat("x", 8<<10)}
	for _, pipeline := range [][]command{{tooLarge}, {{"MULTI"}, {"INCR", "n"}, tooLarge, {"EXEC"}}} {
		options := harness.BitloomOptions(t)
		options.Dir, options.Prefix = t.TempDir(), []string{"sh", "-c", `ulimit -f 4 && exec "$@"`, "sh"}
		process, err := harness.Start(options)
		require.NoError(t, err)
		s := &server{process, process.Connect(t, harness.RESP2), t}
		t.Cleanup(s.kill)
		s.must("INCR n")
		s.Do("ECHO", strings.Repeat("x", 16<<10)) // grows the read buffer, so that the pipeline is answered as one

		require.NoError(t, s.Conn.Send(pipeline...))
		reply, err := s.Conn.Receive()
		require.NoError(t, err)
		assert.Regexp(t, "^MISCONF .* The command has run", reply.Text)
		_, err = s.Conn.Do("PING")
		assert.Equal(t, len(pipeline) > 1, err != nil, "one error cannot answer several commands")

		s.Client = s.Connect(t, harness.RESP2)
		assert.Regexp(t, "^MISCONF ", s.Do("INCR", "n").Text)
		assert.Equal(t, "1", s.must("EXISTS large"))
		s.kill()
		assert.Equal(t, []string{"1", ""}, start(t, s.Dir).Do("MGET", "n", "large").Texts())
	}
}
