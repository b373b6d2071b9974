package persist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Load fills the keyspace with the newest data on disk, whichever file has it and however
// appendonly is set, and starts the log if that is on. If it fails to read the data,
// it has changed no file that has any.
func (m *Manager) Load(ctx context.Context) error {
	m.job.Lock()
	defer m.job.Unlock()
	started := time.Now()
	d, log, err := m.findFiles()
	if err != nil {
		return err
	}
	if err := m.adoptColdFiles(d != nil || len(log) > 0); err != nil {
		return err
	}
	found, err := m.loadNewest(ctx, d, log)
	m.cold.leftovers.Store(nil)
	if err != nil {
		return err
	}
	// Otherwise the days that only the cold tier had room for would be evicted.
	if m.cold.loaded.Load() && m.Settings.Get().ColdAfter == 0 && m.Store.Overfull() {
		return fmt.Errorf("cannot load %s: the data is more than maxmemory or this machine allows, %s", found.path, becauseOfColdBitmaps)
	}
	var keys int64
	m.Store.WithAllShards(func(tx *keyspace.Tx) {
		keys = tx.Databases().CountAll()
		m.update(func(status *Status) { status.SavedChanges, status.LoadedKeys = tx.Databases().Stats().Changes, keys })
		tx.Databases().ResetStats()
	})
	if found.path != "" {
		m.Log.Info("Loaded the data", "from", found.path, "keys", keys, "took", time.Since(started).Round(time.Millisecond))
	}
	if m.Settings.Get().AppendOnly() {
		if err := m.openLog(found); err != nil {
			return err
		}
		if len(log) > 0 && log[0].Seq == 0 { // Redis 6 would load its single file, which is now out of date
			_ = m.setAside(log[0].Path, supersededLog) // it may be a mount point
		}
	}
	m.loading.Store(false)
	return nil
}

// findFiles looks twice, because only what it sees under the lock is sure to stay.
func (m *Manager) findFiles() (d *dump, log aof.Manifest, err error) {
	look := func() error {
		var dumpErr, logErr error
		d, dumpErr = m.readDump()
		log, logErr = m.logDir().Read()
		return errors.Join(dumpErr, logErr)
	}
	s := m.Settings.Get()
	if look() == nil && d == nil && len(log) == 0 && !s.AppendOnly() && len(s.SavePoints) == 0 && s.ColdAfter == 0 {
		return nil, nil, nil
	}
	if err := m.lockDir(); err != nil {
		return nil, nil, err
	}
	err = look()
	return d, log, err
}

// A source is where the data came from.
type source struct {
	path string
	// log is the one that was loaded, with the whole records' sizes.
	log aof.Manifest
	// id is set if the log can simply be continued.
	id string
	// unrelatedLog means that a log that the snapshot knows nothing of was passed over.
	unrelatedLog bool
}

func (m *Manager) loadNewest(ctx context.Context, d *dump, log aof.Manifest) (source, error) {
	switch {
	case d == nil && len(log) == 0:
		return source{}, nil
	case len(log) == 0:
		return m.loadDump(ctx, d)
	}
	base, err := m.readAux(log[0].Path, log[0].Size)
	if err != nil {
		return source{}, err
	}
	known := logIsNewest
	if d != nil {
		known = byLineage(d, log, base)
	}
	switch known {
	case logIsNewest:
		found, err := m.loadLog(ctx, m.Store, log)
		if err == nil && d != nil && byLineage(d, found.log, base) == dumpIsNewest { // without its torn end
			return m.loadDumpInstead(ctx, d)
		}
		found.id = base[auxLog]
		return found, err
	case dumpIsNewest:
		return m.loadDump(ctx, d)
	}
	switch byTime(d, log, base) {
	case logIsNewest:
		found, err := m.loadLog(ctx, m.Store, log)
		if err == nil && m.neverHeldData(log) {
			return m.loadDumpInstead(ctx, d)
		}
		return found, err
	case dumpIsNewest:
		found, err := m.loadDump(ctx, d)
		found.unrelatedLog = true
		return found, err
	}
	return m.loadIfTheyAgree(ctx, d, log)
}

func (m *Manager) loadDumpInstead(ctx context.Context, d *dump) (source, error) {
	Discard(m.Store)
	return m.loadDump(ctx, d)
}

// loadIfTheyAgree is for files of which either could be the newer.
func (m *Manager) loadIfTheyAgree(ctx context.Context, d *dump, log aof.Manifest) (source, error) {
	m.Log.Info("Comparing the snapshot with the append-only log, since either could be newer")
	now := m.Store.Clock().UnixMilli()
	fromLog, err := m.loadLog(ctx, m.Store, log)
	if err != nil {
		return source{}, err
	}
	logged, err := m.digest(now)
	if err != nil {
		return source{}, fmt.Errorf("cannot compare %s with %s: %w", fromLog.path, d.path, err)
	}
	unused := m.neverHeldData(log)
	fromDump, err := m.loadDumpInstead(ctx, d)
	if err != nil || unused {
		return fromDump, err
	}
	if saved, err := m.digest(now); err != nil {
		return source{}, fmt.Errorf("cannot compare %s with %s: %w", d.path, fromLog.path, err)
	} else if saved == logged {
		return fromDump, nil
	}
	return source{}, fmt.Errorf("%s and %s hold different data, and their times do not tell which is newer: "+
		"move the one that you do not want out of the directory, and start again", d.path, fromLog.path)
}

// neverHeldData reports whether a log that has just been loaded is that of a server that
// started empty and was never written to, as Redis does when it finds only a snapshot.
func (m *Manager) neverHeldData(log aof.Manifest) (unused bool) {
	m.Store.WithAllShards(func(tx *keyspace.Tx) {
		unused = tx.Databases().CountAll() == 0 && m.Store.Libraries().Stats().Libraries == 0
	})
	return unused && log[0].Base && log.Size() == log[0].Size && log[len(log)-1].Seq <= 1
}

// openLog continues our own log. Anything else gives way to a new one, which then records
// that it covers the snapshot.
func (m *Manager) openLog(found source) error {
	if found.unrelatedLog {
		if err := m.setAside(m.logDir().Path, supersededLog); err != nil {
			return err
		}
	}
	if found.id == "" || found.log[len(found.log)-1].Base {
		return m.startLog()
	}
	log, err := aof.Resume(m.logDir(), found.log)
	if errors.Is(err, aof.ErrSuspect) {
		return m.startLog()
	} else if err == nil {
		m.Store.WithAllShards(func(*keyspace.Tx) { m.attach(log, found.id) })
	}
	return err
}

const supersededLog = "a superseded append-only log"

// setAside keeps what is at path, if anything, under a name that no server loads.
func (m *Manager) setAside(path, what string) error {
	aside := path + time.Now().Format("-superseded-20060102-150405")
	err := m.FS.Rename(path, aside)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		m.Log.Warn("Keeping "+what+" under another name", "path", aside)
	}
	return err
}
