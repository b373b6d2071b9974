package persist

import "time"

// Status is what INFO reports.
type Status struct {
	Save, Rewrite Job
	// SavedChanges is the keyspace's count of changes as of the last snapshot.
	SavedChanges int64
	// Compact means that the last file holds sparse or cold bitmaps in a form that Redis cannot load.
	Compact bool
	// Dicts and Windows count its dictionaries of ids and its Bloom filters with a window, which Redis cannot load either.
	Dicts, Windows int

	Tiers TierStatus

	LoadStarted            time.Time
	LoadedBytes, LoadBytes int64
	LoadedKeys             int64
	ExpiredKeys            int64 // that the load left out

	LogOn                bool
	LogSize, LogBaseSize int64
	LogUnwritten         int64
	LogTrouble           error
	logStopping          bool
}

// A Job is the state of saving or of rewriting.
type Job struct {
	Scheduled, Running   bool
	Started, LastSuccess time.Time
	LastDuration         time.Duration
	Successes            int64
	Failures             int // since the last success
}

func (j *Job) begin() { j.Scheduled, j.Running, j.Started = false, true, time.Now() }

func (j *Job) end(err error) {
	j.Running, j.LastDuration = false, time.Since(j.Started)
	if err != nil {
		j.Failures++
	} else {
		j.Successes, j.Failures, j.LastSuccess = j.Successes+1, 0, time.Now()
	}
}

// mayRetry spaces out attempts that keep failing: a second more each time, up to half a minute.
func (j *Job) mayRetry() bool {
	return time.Since(j.Started)-j.LastDuration >= time.Duration(min(j.Failures, 30))*time.Second
}

// Status returns the present state.
func (m *Manager) Status() Status {
	m.mu.Lock()
	status, running := m.status, m.running.Load()
	m.mu.Unlock()
	status.LogOn, status.LogTrouble = m.Settings.Get().AppendOnly(), failureOf(&m.logFailure)
	if running != nil && !status.logStopping {
		status.LogSize, status.LogBaseSize = running.Sizes()
		status.LogUnwritten = running.journal.Unwritten()
		if err := running.Trouble(); err != nil {
			status.LogTrouble = err
		}
	} else if status.LogOn && status.LogTrouble == nil && !m.Loading() {
		status.Rewrite.Scheduled = true // the log has just been switched on
	}
	return status
}

func (m *Manager) update(change func(*Status)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.status)
}
