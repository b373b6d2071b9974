package persist

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/config"
)

const tick = 100 * time.Millisecond

// Run does the background work until ctx ends: it syncs the log, and saves,
// rewrites and moves bitmaps between tiers when they are due.
func (m *Manager) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { sched.Every(ctx, tick, m.RetryLog) })
	loops.Go(func() { sched.Every(ctx, time.Second, m.SyncLog) })
	loops.Go(func() { sched.Every(ctx, tick, m.RunDueJob) })
	loops.Go(func() { m.runTiers(ctx) })
	<-ctx.Done()
	m.interruptJob()
	m.closed = true
	m.job.Unlock()
	loops.Wait()
}

// RetryLog writes what no client has waited for, such as expiries, and finds out when
// a disk that failed works again.
func (m *Manager) RetryLog() {
	running := m.running.Load()
	if running == nil {
		return
	}
	if running.journal.Flush() == nil && running.Trouble() != nil {
		running.Recheck()
	}
	switch err := running.Trouble(); {
	case err != nil && !running.troubled.Swap(true):
		m.Log.Warn("Refusing writes, because the append-only log cannot take them", "error", err)
	case err == nil && running.troubled.Swap(false):
		m.Log.Info("The append-only log takes writes again")
	}
}

// SyncLog is the second's sync of appendfsync everysec.
func (m *Manager) SyncLog() {
	if running := m.running.Load(); running != nil && m.Settings.Get().AppendFsync == "everysec" {
		_ = running.Sync() // the log remembers a failure
	}
}

// RunDueJob does the most urgent of: switching the log, a rewrite and a snapshot.
func (m *Manager) RunDueJob() {
	if !m.job.TryLock() {
		return
	}
	defer m.job.Unlock()
	s, status, running := m.Settings.Get(), m.Status(), m.running.Load()
	if !s.AppendOnly() {
		m.logFailure.Store(nil)
	}
	switch {
	case m.closed, m.loading.Load():
	case m.Store.Damaged():
		m.reload()
	case running != nil && !s.AppendOnly():
		m.stopUnwantedLog()
	case running != nil && running.Broken() != nil:
		setFailure(&m.logFailure, running.Broken())
		m.stopLog()
	case running == nil && s.AppendOnly() && status.Rewrite.mayRetry():
		_ = m.startLog()
	case running == nil && status.Rewrite.Scheduled && !s.AppendOnly():
		_ = m.startLog() // as in Redis, a way to write a log once
		m.stopUnwantedLog()
	case running != nil && (status.Rewrite.Scheduled || rewriteDue(s, &status)):
		_ = m.rewrite(running)
	case status.Save.Scheduled || m.saveDue(s, &status):
		_ = m.saveNow()
	}
}

func rewriteDue(s *config.Settings, status *Status) bool {
	growth := (status.LogSize - status.LogBaseSize) * 100 / max(status.LogBaseSize, 1)
	return s.RewritePercentage > 0 && status.LogSize > int64(s.RewriteMinSize) &&
		growth >= int64(s.RewritePercentage) && status.Rewrite.mayRetry()
}

func (m *Manager) saveDue(s *config.Settings, status *Status) bool {
	if len(s.SavePoints) == 0 || !status.Save.mayRetry() {
		return false
	}
	if status.Save.Failures > 0 { // writes may be refused until one succeeds
		return true
	}
	elapsed := int64(time.Since(status.Save.LastSuccess).Seconds())
	ripe := slices.DeleteFunc(slices.Clone(s.SavePoints), func(p config.SavePoint) bool { return elapsed < p.Seconds })
	if len(ripe) == 0 {
		return false
	}
	changes := m.Store.NewLocker().Databases().Stats().Changes - status.SavedChanges
	return slices.ContainsFunc(ripe, func(p config.SavePoint) bool { return changes >= p.Changes })
}
