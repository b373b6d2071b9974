package persist

import (
	"crypto/rand"
	"errors"

	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// attach makes every later write go to log. It needs every shard.
func (m *Manager) attach(log *aof.Log, id string) *runningLog {
	running := &runningLog{Log: log, journal: journal.New(log), id: id}
	log.SyncAlways = func() bool { return m.Settings.Get().AppendFsync == "always" }
	m.Store.Journal = running.journal
	m.running.Store(running)
	return running
}

// startLog begins a new log from the keyspace as it is.
func (m *Manager) startLog() error { return m.startLogAndTell(func() {}) }

// startLogAndTell calls captured once later writes can no longer affect the log's base.
func (m *Manager) startLogAndTell(captured func()) (err error) {
	m.update(func(status *Status) { status.Rewrite.begin() })
	var log *aof.Log
	if err = m.lockDir(); err == nil {
		log, err = aof.Create(m.logDir())
	}
	if err != nil {
		m.Log.Warn("Cannot start the append-only log", "error", err)
	} else {
		var running *runningLog
		var s *snapshot
		m.Store.WithAllShards(func(tx *keyspace.Tx) { running, s = m.attach(log, rand.Text()), m.capture(tx) })
		captured()
		err = m.rebase(running, s)
	}
	if setFailure(&m.logFailure, err); err != nil {
		m.stopLog()
	}
	m.update(func(status *Status) { status.Rewrite.end(err) })
	return err
}

// rewrite replaces the running log's past by a snapshot.
func (m *Manager) rewrite(running *runningLog) error {
	m.update(func(status *Status) { status.Rewrite.begin() })
	_ = running.Sync() // so that the sync at the cut, which writers wait for, is short
	var s *snapshot
	m.Store.WithAllShards(func(tx *keyspace.Tx) {
		s = m.capture(tx)
		running.CutAt(s.JournalOffset)
	})
	err := m.rebase(running, s)
	m.update(func(status *Status) { status.Rewrite.end(err) })
	return err
}

func (m *Manager) rebase(running *runningLog, s *snapshot) error {
	defer s.Close()
	covered, err := m.dumpFingerprint()
	if err == nil {
		err = running.journal.Flush()
	}
	if err == nil {
		err = running.Rebase(m.writerOf(s, map[string]string{"aof-base": "1", auxLog: running.id, auxCovers: covered}))
	} else {
		running.CancelCut()
	}
	m.logOutcome("Rewrote the append-only log", "Cannot rewrite the append-only log", s, err)
	return err
}

// stopUnwantedLog says so before it looks at the setting. So whoever has switched the log
// back on either keeps this one, or sees in Status that another is still to come.
func (m *Manager) stopUnwantedLog() {
	m.update(func(status *Status) { status.logStopping = true })
	defer m.update(func(status *Status) { status.logStopping = false })
	if !m.Settings.Get().AppendOnly() {
		m.stopLog()
		m.logFailure.Store(nil)
	}
}

func (m *Manager) stopLog() {
	running := m.running.Load()
	if running == nil {
		return
	}
	m.Store.WithAllShards(func(*keyspace.Tx) { m.Store.Journal = nil })
	err := errors.Join(running.journal.Flush(), running.Close())
	m.running.Store(nil)
	if err != nil {
		m.Log.Warn("The append-only log ended with an error", "error", err)
	}
}

// CanReload reports whether the log holds all the data, so that memory may be given up.
func (m *Manager) CanReload() bool {
	running := m.running.Load()
	return running != nil && running.Listed() && running.Broken() == nil
}

// reload replaces data that is Damaged by that of the log, as a restart would. If it cannot,
// clients are told LOADING until a restart or a full copy from a primary.
func (m *Manager) reload() {
	m.loading.Store(true)
	if !m.CanReload() {
		m.Log.Error("The data holds half of a change, and there is no append-only log to load it from. It will not be served")
		return
	}
	m.Log.Warn("The data holds half of a change, so it is loaded again from the append-only log")
	id := m.running.Load().id
	m.stopLog()
	Discard(m.Store)
	staged := m.Store.Staging()
	var found source
	log, err := m.logDir().Read()
	if err == nil {
		found, err = m.loadLog(m.jobs, staged, log)
	}
	if found.id = id; err == nil {
		m.Store.WithAllShards(func(tx *keyspace.Tx) { tx.Databases().Replace(staged) })
		err = m.openLog(found)
	}
	if err != nil {
		Discard(staged)
		m.Log.Error("Cannot load the data again", "error", err)
		return
	}
	m.loading.Store(false)
}
