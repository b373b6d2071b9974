package persist_test

import (
	"bufio"
	"bytes"
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

const (
	dataDir      = "/data"
	dumpPath     = dataDir + "/dump.rdb"
	logDir       = dataDir + "/appendonlydir"
	manifestPath = logDir + "/appendonly.aof.manifest"
)

var (
	functions    = scripts.New(memory.NewBudget(1<<30), slog.New(slog.DiscardHandler), "8.8.0").Functions
	dataCommands = server.ReplayTable(functions)
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(2000) // thousands of servers start, each with buffers many times the live heap
	m.Run()
}

// An instance is a server with one client and no goroutine: the test runs its jobs.
type instance struct {
	*persist.Manager
	dispatch.NoHost
	t       *testing.T
	files   *disktest.FS
	session *dispatch.Session
	output  bytes.Buffer
}

func newInstance(t *testing.T, files *disktest.FS, flags ...string) *instance {
	t.Helper()
	settings, _, err := config.Load(flags, func(string) string { return "" }, nil)
	require.NoError(t, err)
	settings.Dir = dataDir
	s := &instance{t: t, files: files}
	s.Manager = persist.New(persist.Options{
		FS:       files,
		Store:    keyspace.New(keyspace.Options{Databases: 4, Shards: 2, Budget: memory.NewBudget(1 << 30)}),
		Settings: config.NewLive(settings),
		Replayed: dataCommands, CompileLibrary: functions.CompileStored,
		Log: slog.New(slog.NewTextHandler(&s.output, nil)),
	})
	s.session = dispatch.NewSession(dataCommands, s.Store, s.Settings)
	s.session.SetHost(s, nil)
	return s
}

func (s *instance) load() error { return s.Load(context.Background()) }

func start(t *testing.T, files *disktest.FS, flags ...string) *instance {
	t.Helper()
	s := newInstance(t, files, flags...)
	require.NoError(t, s.load())
	return s
}

func (s *instance) Conditions() dispatch.Conditions {
	return dispatch.Conditions{WriteError: s.Refusal(), Loading: s.Loading()}
}

// run returns the last reply to commands whose words are parted by spaces. It does not
// wait for the log, so no client would have the reply yet.
func (s *instance) run(lines ...string) harness.Reply { return runIn(s.t, s.session, lines...) }

func runIn(t *testing.T, session *dispatch.Session, lines ...string) (last harness.Reply) {
	t.Helper()
	for _, line := range lines {
		session.Run([][][]byte{bytes.Split([]byte(line), []byte(" "))})
		var err error
		last, err = harness.ReadReply(bufio.NewReaderSize(bytes.NewReader(session.Reply.Take()), 64))
		require.NoError(t, err)
	}
	return last
}

// write runs commands that must succeed and be acknowledged.
func (s *instance) write(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		require.NoError(s.t, s.run(line).Err(), line)
	}
	require.NoError(s.t, s.Flush(true))
}

func (s *instance) admin(line string) error {
	return runIn(s.t, dispatch.NewSession(command.NewTable(s.Family()), s.Store, s.Settings), line).Err()
}

func (s *instance) save() {
	s.t.Helper()
	require.NoError(s.t, s.admin("SAVE"))
}

func (s *instance) rewrite() {
	s.t.Helper()
	require.NoError(s.t, s.admin("BGREWRITEAOF"))
	s.RunDueJob()
}

func (s *instance) set(pairs ...string) {
	s.t.Helper()
	_, err := s.Settings.Set(pairs...)
	require.NoError(s.t, err)
}

// tick does once what Run does in the background, after long enough for any retry.
func (s *instance) tick() {
	time.Sleep(2 * time.Second)
	s.RetryLog()
	s.SyncLog()
	s.RunDueJob()
}

// killed returns the files as a SIGKILL would leave them.
func (s *instance) killed() *disktest.FS { return s.files.AfterKill() }

// pathOf returns the last of the files whose paths end in suffix and contain part.
func pathOf(t *testing.T, files *disktest.FS, suffix, part string) string {
	t.Helper()
	var paths []string
	for path := range files.Files() {
		if strings.HasSuffix(path, suffix) && strings.Contains(path, part) {
			paths = append(paths, path)
		}
	}
	require.NotEmpty(t, paths, suffix)
	return slices.Max(paths)
}

// failing returns a Before that fails every such operation on files whose paths contain part.
func failing(err error, part string, ops ...string) func(disktest.Step) error {
	return func(step disktest.Step) error {
		if slices.Contains(ops, step.Op) && strings.Contains(step.Path, part) {
			return err
		}
		return nil
	}
}

func wire(lines ...string) string {
	var text []byte
	for _, line := range lines {
		text = harness.AppendCommand(text, strings.Split(line, " ")...)
	}
	return string(text)
}
