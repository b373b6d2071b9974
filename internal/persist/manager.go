// Package persist keeps the keyspace on disk, in Redis's formats: every write in
// an append-only log, and from time to time a snapshot.
//
// A connection calls Flush before its replies leave, so nothing is acknowledged that
// the log does not hold. Snapshots and rewrites read a copy-on-write clone of the
// keyspace, one at a time, while writers go on.
package persist

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/persist/cold"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/library"
)

// Options are what a Manager works with.
type Options struct {
	FS       disk.FS
	Store    *keyspace.Store
	Settings *config.Live
	// Replayed holds the commands that a log may contain.
	Replayed *command.Table
	// CompileLibrary is for the function libraries in a snapshot.
	CompileLibrary func(source []byte) (*library.Library, error)
	Log            *slog.Logger
}

// A Manager owns a server's files.
type Manager struct {
	Options

	loading atomic.Bool
	skipped atomic.Int64
	running atomic.Pointer[runningLog]
	// logFailure and saveFailure refuse writes until a later attempt succeeds.
	logFailure, saveFailure atomic.Pointer[error]

	// job is held by whoever reads a snapshot, or starts or stops the log.
	job    sync.Mutex
	closed bool
	abort  context.CancelFunc
	jobs   context.Context // ends when snapshots are no longer wanted

	dirMu   sync.Mutex
	dirLock io.Closer
	dir     string // the one that is locked
	cold    coldState

	mu     sync.Mutex
	status Status
}

// A runningLog is the log with the journal that feeds it.
type runningLog struct {
	*aof.Log
	journal  *journal.Journal
	id       string
	troubled atomic.Bool // as last told to the operator
}

// New returns a Manager that refuses commands until Load has succeeded.
func New(o Options) *Manager {
	m := &Manager{Options: o}
	m.jobs, m.abort = context.WithCancel(context.Background())
	m.status.Save.LastSuccess = time.Now()
	m.loading.Store(true)
	m.cold.files = cold.NewFiles(o.FS, int(min(o.Store.Budget.Machine()/bufferShare, maxBufferSize)))
	o.Store.SetFreezer(m)
	o.Settings.OnChange(m.apply)
	return m
}

func (m *Manager) apply(s *config.Settings) error {
	if s.Dir != m.Settings.Get().Dir && (m.running.Load() != nil || m.Loading() || m.Status().Rewrite.Running) {
		return errors.New("turn appendonly off before changing dir")
	}
	return m.applyToTiers(s)
}

// Loading reports whether the keyspace is still incomplete.
func (m *Manager) Loading() bool { return m.loading.Load() || m.Store.Damaged() }

// Skip notes a command from a log or a primary that has failed as it would in Redis.
func (m *Manager) Skip(err error) {
	if count := m.skipped.Add(1); count&(count-1) == 0 { // ever more rarely, so as not to fill the disk
		m.Log.Warn("Passing over a command that failed, as Redis does", "error", err, "count", count)
	}
}

// Skipped counts the calls of Skip.
func (m *Manager) Skipped() int64 { return m.skipped.Load() }

// Flush returns nil once the log holds every write that has been made so far, as
// firmly as appendfsync asks. A caller that has only read does not wait for a disk
// that is failing.
func (m *Manager) Flush(wrote bool) error {
	running := m.running.Load()
	switch {
	case running == nil && wrote:
		return failureOf(&m.logFailure)
	case running == nil, !wrote && running.Trouble() != nil:
		return nil
	}
	if err := running.journal.Flush(); err != nil {
		return err
	}
	if err := running.Broken(); err != nil || !wrote {
		return err
	}
	return failureOf(&m.logFailure)
}

// Refusal returns the error that writes must get instead of running, or nil.
func (m *Manager) Refusal() error {
	err := failureOf(&m.logFailure)
	if running := m.running.Load(); running != nil && err == nil {
		err = running.Trouble()
	}
	if err != nil {
		return LogError(err)
	}
	if err := failureOf(&m.saveFailure); err != nil {
		if s := m.Settings.Get(); s.StopWritesOnSaveError && len(s.SavePoints) > 0 {
			return command.Errorf("MISCONF Bitloom is configured to save snapshots, but cannot: %v. "+
				"Writes are refused until it can (stop-writes-on-bgsave-error).", err)
		}
	}
	return nil
}

// LogError returns the reply for a failure of the log.
func LogError(err error) error {
	return command.Errorf("MISCONF Errors writing to the AOF file: %v", err)
}

func failureOf(failure *atomic.Pointer[error]) error {
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

func setFailure(failure *atomic.Pointer[error], err error) {
	if err == nil {
		failure.Store(nil)
	} else {
		failure.Store(&err)
	}
}

func (m *Manager) logDir() aof.Dir {
	s := m.Settings.Get()
	return aof.Dir{FS: m.FS, Path: s.Path(s.AppendDirname), Prefix: s.AppendFilename}
}

func (m *Manager) dumpPath() string {
	s := m.Settings.Get()
	return s.Path(s.DBFilename)
}

// lockDir is put off until files are used, so that servers that have none can share
// a working directory.
func (m *Manager) lockDir() error {
	m.dirMu.Lock()
	defer m.dirMu.Unlock()
	dir := m.Settings.Get().Dir
	if m.dirLock != nil && dir == m.dir {
		return nil
	}
	lock, err := m.FS.Lock(dir)
	if err == nil {
		m.unlockDir()
		m.dirLock, m.dir = lock, dir
	}
	return err
}

// unlockDir needs dirMu.
func (m *Manager) unlockDir() {
	if m.dirLock != nil {
		_ = m.dirLock.Close()
		m.dirLock = nil
	}
}
