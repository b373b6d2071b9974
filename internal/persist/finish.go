package persist

import (
	"context"
	"errors"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Saving says whether a shutdown saves a snapshot. It always does if the log should
// have the data and does not.
type Saving int

// The choices.
const (
	NoSave Saving = iota
	// SaveIfPossible does without the snapshot if the log has all the data.
	SaveIfPossible
	MustSave
)

// Finish puts everything on disk for a shutdown. No write may be under way or follow.
// If it fails, the server should not stop, and the Manager goes on working.
func (m *Manager) Finish(saving Saving) error {
	m.interruptJob()
	defer m.job.Unlock()
	if m.closed { // by an earlier request
		return nil
	}
	m.Store.WithAllShards(func(*keyspace.Tx) {}) // the last writers have reached the journal
	var logErr error
	running := m.running.Load()
	if running != nil {
		_ = running.journal.Flush() // what this cannot write was never acknowledged
		logErr = running.Sync()
	}
	logged := running != nil && logErr == nil
	unlogged := !logged && m.Settings.Get().AppendOnly()
	if saving != NoSave || unlogged {
		if err := m.saveNow(); err != nil && (!logged || saving == MustSave) {
			return errors.Join(logErr, err)
		}
	}
	m.closed = true
	return nil
}

// interruptJob cancels any snapshot that is being written, and takes the job lock.
func (m *Manager) interruptJob() {
	m.mu.Lock()
	m.abort()
	m.mu.Unlock()
	m.job.Lock()
	m.mu.Lock()
	m.jobs, m.abort = context.WithCancel(context.Background())
	m.mu.Unlock()
}

// Close lets go of the files.
func (m *Manager) Close() {
	m.interruptJob()
	defer m.job.Unlock()
	m.closed = true
	m.stopLog()
	m.dirMu.Lock()
	defer m.dirMu.Unlock()
	m.unlockDir()
}
