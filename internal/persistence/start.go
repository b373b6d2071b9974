package persistence

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bitloom/bitloom/internal/aof"
	"github.com/bitloom/bitloom/internal/keyspace"
)

// Load fills the keyspace with the newest data on disk, whichever file has it and however
// appendonly is set, and starts the log if that is on. If it fails to read the data,
// it has changed no file.
func (m *Manager) Load(ctx context.Context) error {
	m.job.Lock()
	defer m.job.Unlock()
	started := time.Now()
	d, log, err := m.findFiles()
	if err != nil {
		return err
	}
	found, err := m.loadNewest(ctx, d, log)
	if err != nil {
		return err
	}
	var keys int64
	m.withAllShards(func(tx *keyspace.Tx) {
		keys = countKeys(tx)
		m.update(func(status *Status) { status.SavedChanges, status.LoadedKeys = tx.Stats().Changes, keys })
		tx.ResetStats()
	})
	if found.path != "" {
		m.Log.Info("Loaded the data", "from", found.path, "keys", keys, "took", time.Since(started).Round(time.Millisecond))
	}
	if m.Settings.Get().AppendOnly() {
		if err := m.openLog(found); err != nil {
			return err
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
	if look() == nil && d == nil && len(log) == 0 && !s.AppendOnly() && len(s.SavePoints) == 0 {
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
	base := m.baseAux(log)
	known := logIsNewest
	if d != nil {
		known = m.byLineage(d, log, base)
	}
	switch {
	case known == logIsNewest:
		found, err := m.loadLog(ctx, log)
		found.id = base[auxLog]
		return found, err
	case known == dumpIsNewest:
		return m.loadDump(ctx, d)
	}
	switch byTime(d, log, base) {
	case logIsNewest:
		return m.loadLog(ctx, log)
	case dumpIsNewest:
		found, err := m.loadDump(ctx, d)
		found.unrelatedLog = true
		return found, err
	}
	return m.loadIfTheyAgree(ctx, d, log)
}

// loadIfTheyAgree is for files of which either could be the newer.
func (m *Manager) loadIfTheyAgree(ctx context.Context, d *dump, log aof.Manifest) (source, error) {
	m.Log.Info("Comparing the snapshot with the append-only log, since either could be newer")
	now := m.Store.Clock().UnixMilli()
	fromLog, err := m.loadLog(ctx, log)
	if err != nil {
		return source{}, err
	}
	logged, unused := m.digest(now), m.neverHeldData(log)
	m.withAllShards(func(tx *keyspace.Tx) { tx.Flush(0, m.Store.Databases) })
	fromDump, err := m.loadDump(ctx, d)
	if err != nil || unused || m.digest(now) == logged {
		return fromDump, err
	}
	return source{}, fmt.Errorf("%s and %s hold different data, and their times do not tell which is newer: "+
		"move the one that you do not want out of the directory, and start again", d.path, fromLog.path)
}

// neverHeldData reports whether a log that has just been loaded is that of a server that
// started empty and was never written to.
func (m *Manager) neverHeldData(log aof.Manifest) (unused bool) {
	m.withAllShards(func(tx *keyspace.Tx) { unused = countKeys(tx) == 0 })
	return unused && log[0].Base && log.Size() == log[0].Size
}

func countKeys(tx *keyspace.Tx) (total int64) {
	for db := range tx.Store().Databases {
		keys, _ := tx.Count(db)
		total += int64(keys)
	}
	return total
}

// openLog continues our own log. Anything else gives way to a new one, which then records
// that it covers the snapshot.
func (m *Manager) openLog(found source) error {
	if found.unrelatedLog {
		if err := m.setLogAside(); err != nil {
			return err
		}
	}
	if found.id == "" || found.log[len(found.log)-1].Base {
		return m.startLog()
	}
	log, err := aof.Resume(m.logDir(), found.log)
	if err == nil {
		m.withAllShards(func(*keyspace.Tx) { m.attach(log, found.id) })
	}
	return err
}

func (m *Manager) setLogAside() error {
	path := m.logDir().Path
	aside := path + time.Now().Format("-superseded-20060102-150405")
	if _, err := m.FS.Stat(path); err != nil {
		return nil // a single old file, which stays as it is
	}
	m.Log.Warn("The snapshot is newer than the append-only log, which is kept under another name", "path", aside)
	return m.FS.Rename(path, aside)
}
