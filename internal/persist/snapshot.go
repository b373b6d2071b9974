package persist

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/library"
	"github.com/bitloom/bitloom/internal/types/str"
)

// syncEvery keeps a snapshot from piling up unwritten pages, which the log's next
// sync would have to wait for.
const syncEvery = 32 << 20

// A snapshot is the keyspace at one instant, with what was true of it then.
type snapshot struct {
	*keyspace.Snapshot
	taken          time.Time
	changes, data  int64
	compress, torn bool
	// now is the store's time, if the ages of bitmaps matter.
	now       int64
	counts    [][2]int // of keys and of expiring keys, by database
	libraries []string // their sources
}

// capture needs every shard.
func (m *Manager) capture(tx *keyspace.Tx) *snapshot {
	store := tx.Store()
	s := &snapshot{Snapshot: tx.Databases().Snapshot(), taken: time.Now(), changes: tx.Databases().Stats().Changes, data: store.Budget.Data()}
	s.compress, s.torn = m.Settings.Get().Compression, store.Torn() || store.Damaged()
	s.libraries = library.Sources(store.Libraries().All())
	if m.Settings.Get().ColdAfter > 0 {
		s.now = tx.Now()
	}
	for db := range store.Databases {
		count := tx.Databases().Count(db)
		s.counts = append(s.counts, [2]int{int(count.Keys), int(count.Expiring)})
	}
	return s
}

func (s *snapshot) survey() *rdb.Survey {
	survey := new(rdb.Survey)
	for object := range s.Objects {
		survey.Add(object)
	}
	return survey
}

// encode can be called once.
func (s *snapshot) encode(out io.Writer, format codec.Format, fields map[string]string) (err error) {
	if s.torn {
		return errors.New("the data holds half of a change")
	}
	aux := map[string]string{auxTime: strconv.FormatInt(s.taken.Unix(), 10), "used-mem": strconv.FormatInt(s.data, 10)}
	maps.Copy(aux, fields)
	w := rdb.NewWriter(out, format, aux)
	w.SetCompression(s.compress)
	w.WriteLibraries(s.libraries)
	for db, count := range s.counts {
		if count[0] == 0 {
			continue
		}
		w.SelectDB(db, count[0], count[1])
		s.Drain(db, func(name []byte, item keyspace.Item) bool {
			if bits, ok := item.Object.(str.String); ok && s.now != 0 && bits.WriteTime() != 0 && (format.NamesCold || format.Compact) {
				w.SetIdle((s.now - bits.WriteTime()) / 1000)
			}
			if err = w.Write(name, item); err != nil {
				err = fmt.Errorf("key %.100q: %w", name, err)
			}
			return err == nil
		})
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// writerOf returns the function that writes s as one of the server's own files.
func (m *Manager) writerOf(s *snapshot, aux map[string]string) func(disk.File) error {
	return func(file disk.File) error {
		survey := s.survey()
		format := survey.Own(s.data)
		m.update(func(status *Status) {
			status.Compact, status.Dicts, status.Windows = format.Compact || len(survey.ColdFiles) > 0, survey.Dicts, survey.Windows
		})
		paced := &pacedFile{ctx: m.jobs, file: file}
		fields := coldAux(survey.ColdFiles)
		maps.Copy(fields, aux)
		return errors.Join(s.encode(paced, format, fields), paced.awaitSync())
	}
}

// A pacedFile makes a long write a good neighbour, and lets it be cancelled.
type pacedFile struct {
	ctx      context.Context
	file     disk.File
	unsynced int
	syncing  chan error // of the sync that is under way, if any
}

func (f *pacedFile) Write(p []byte) (n int, err error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	sched.Yield()
	n, err = f.file.Write(p)
	if f.unsynced += n; err == nil && f.unsynced >= syncEvery {
		if err = f.awaitSync(); err == nil {
			done := make(chan error, 1)
			f.unsynced, f.syncing = 0, done
			go func() { done <- f.file.Sync() }() // the disk works while the next part is encoded
		}
	}
	return n, err
}

func (f *pacedFile) awaitSync() (err error) {
	if f.syncing != nil {
		err, f.syncing = <-f.syncing, nil
	}
	return err
}

// saveNow saves a snapshot of this instant. Like all jobs, it needs the job lock.
func (m *Manager) saveNow() error {
	var s *snapshot
	m.Store.WithAllShards(func(tx *keyspace.Tx) { s = m.capture(tx) })
	m.update(func(status *Status) { status.Save.begin() })
	return m.save(s)
}

func (m *Manager) save(s *snapshot) error {
	defer s.Close()
	path := m.dumpPath()
	var aux map[string]string
	err := m.lockDir()
	if err == nil {
		aux, err = m.relationToLog(s)
	}
	if err == nil {
		if err = disk.Replace(m.FS, path, m.writerOf(s, aux)); err != nil {
			_ = m.FS.Remove(disk.TempPath(path))
		}
	}
	setFailure(&m.saveFailure, err)
	m.update(func(status *Status) {
		if status.Save.end(err); err == nil {
			status.SavedChanges = s.changes
		}
	})
	m.logOutcome("Saved a snapshot", "Cannot save a snapshot", s, err)
	return err
}

func (m *Manager) logOutcome(success, failure string, s *snapshot, err error) {
	if err != nil {
		m.Log.Warn(failure, "error", err)
	} else {
		m.Log.Info(success, "took", time.Since(s.taken).Round(time.Millisecond))
	}
}
