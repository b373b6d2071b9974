package persist

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/persist/cold"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A cold file is deleted once memory cannot reach it, and no snapshot or log's base in the directory names it.
// Each of those lists its cold files at its start, so nothing else has to be kept in step with them.

const (
	// auxCold, followed by a number, is a field with some of the names.
	auxCold     = "bitloom-cold-files-"
	namesPerAux = 128
	// A snapshot or rewrite that is only for the sake of cold files waits for this long after
	// the last one, and for so many times as long as that took.
	checkpointGap, checkpointShare = 2 * time.Second, 20
)

type nameSet = map[string]bool

func coldAux(names nameSet) map[string]string {
	aux := map[string]string{}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(names)), namesPerAux) {
		aux[fmt.Sprint(auxCold, len(aux))] = strings.Join(some, " ")
	}
	return aux
}

// namedBy returns the cold files that an RDB file names, if there is such a file.
func (m *Manager) namedBy(path string) (nameSet, error) {
	aux, damage, err := m.readAuxChecked(path, math.MaxInt64)
	if errors.Is(err, fs.ErrNotExist) {
		return nameSet{}, nil
	}
	names := nameSet{}
	for field, value := range aux {
		if strings.HasPrefix(field, auxCold) {
			for name := range strings.FieldsSeq(value) {
				names[name] = true
			}
		}
	}
	return names, cmp.Or(err, damage)
}

// namedByLog is namedBy for the log that is on disk.
func (m *Manager) namedByLog() (nameSet, error) {
	log, err := m.logDir().Read()
	if err != nil || len(log) == 0 || !strings.HasSuffix(log[0].Path, ".rdb") {
		return nil, err
	}
	return m.namedBy(log[0].Path)
}

// namedByOthers returns the cold files of the snapshots and logs that lie in the directory without being in use,
// such as a log that was set aside. One that cannot be read may be anybody's, and names none.
func (m *Manager) namedByOthers(dir string) nameSet {
	names := nameSet{}
	paths := m.pathsIn(dir)
	for _, path := range paths {
		if log := m.logDir().Path; path != log && strings.HasPrefix(path, log) {
			paths = append(paths, m.pathsIn(path)...)
		}
	}
	for _, path := range paths {
		if strings.HasSuffix(path, ".rdb") && path != disk.TempPath(m.dumpPath()) {
			named, _ := m.namedBy(path)
			maps.Copy(names, named)
		}
	}
	return names
}

func (m *Manager) pathsIn(dir string) []string {
	paths, _ := m.FS.List(dir)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// savedNames are the cold files that the snapshots and logs in the directory name.
type savedNames struct{ inDump, inLog, inOthers nameSet }

func (m *Manager) readSavedNames(dir string) (savedNames, error) {
	inDump, dumpErr := m.namedBy(m.dumpPath())
	inLog, logErr := m.namedByLog()
	if err := errors.Join(m.lockDir(), dumpErr, logErr); err != nil {
		return savedNames{}, fmt.Errorf("cannot tell which cold files are needed: %w", err)
	}
	return savedNames{inDump, inLog, m.namedByOthers(dir)}, nil
}

func (s savedNames) has(name string) bool { return s.inDump[name] || s.inLog[name] || s.inOthers[name] }

// tidyColdFiles is given the files that keys have, and fails if one is missing.
func (m *Manager) tidyColdFiles(used map[string]keyspace.Place) error {
	if !m.cold.owned.Load() {
		return nil
	}
	dir := m.Settings.Get().Dir
	existing, err := m.cold.files.List(dir)
	if err != nil {
		return err
	}
	unused, missing := []string(nil), maps.Clone(used)
	for _, name := range existing {
		if _, found := used[name]; !found {
			unused = append(unused, name)
		}
		delete(missing, name)
	}
	if (len(unused) > 0 || m.cold.unnamed.Load()) && m.job.TryLock() {
		defer m.job.Unlock()
		err = m.removeColdFiles(dir, unused, used)
	}
	for name, at := range missing {
		return fmt.Errorf("cold file %s of key %.100q is missing; %d are in all", name, at.Key.Name, len(missing))
	}
	return err
}

// removeColdFiles needs the job lock. It asks for a new snapshot or base in place of one that names other
// files than keys have: an unused one cannot go before that, and a restart would not find a new one.
func (m *Manager) removeColdFiles(dir string, unused []string, used map[string]keyspace.Place) error {
	if m.closed {
		return nil
	}
	saved, err := m.readSavedNames(dir)
	if err != nil {
		return err
	}
	differ := func(named nameSet) bool {
		return !maps.EqualFunc(named, used, func(bool, keyspace.Place) bool { return true })
	}
	save, rewrite := len(m.Settings.Get().SavePoints) > 0 && differ(saved.inDump), m.running.Load() != nil && differ(saved.inLog)
	m.cold.unnamed.Store(save || rewrite)
	m.update(func(status *Status) {
		status.Save.Scheduled = status.Save.Scheduled || save && status.Save.hasRested()
		status.Rewrite.Scheduled = status.Rewrite.Scheduled || rewrite && status.Rewrite.hasRested()
	})
	return m.removeUnsaved(dir, slices.DeleteFunc(unused, saved.has))
}

// removeUnsaved deletes files that no snapshot or log names, unless memory can reach them.
func (m *Manager) removeUnsaved(dir string, unused []string) error {
	if len(unused) == 0 {
		return nil
	}
	// A power cut must not bring back an older snapshot or manifest than those that were read.
	err := m.FS.SyncDir(dir)
	if logErr := m.FS.SyncDir(m.logDir().Path); !errors.Is(logErr, fs.ErrNotExist) {
		err = errors.Join(err, logErr)
	}
	runtime.GC()
	for i := 0; i < len(unused) && err == nil; i++ {
		err = m.cold.files.RemoveUnreachable(dir, unused[i])
	}
	return err
}

func (j *Job) hasRested() bool {
	return !j.Running && j.mayRetry() && time.Since(j.Started) >= max(checkpointGap, checkpointShare*j.LastDuration)
}

// namedColdFile is for loading one of the server's own files.
func (m *Manager) namedColdFile(name string) (*bitmap.ColdFile, error) {
	m.cold.loaded.Store(true)
	return m.cold.files.Named(m.Settings.Get().Dir, name)
}

// adoptColdFiles precedes a load. Cold files with neither a snapshot nor a log, on a server that keeps
// those, may mean that somebody has moved them away for now. So they are not deleted as unused.
func (m *Manager) adoptColdFiles(foundData bool) error {
	s := m.Settings.Get()
	m.cold.owned.Store(foundData || s.ColdAfter > 0)
	if foundData {
		m.findLeftovers(s.Dir)
	}
	if foundData || !s.AppendOnly() && len(s.SavePoints) == 0 {
		return nil
	}
	if names, err := m.cold.files.List(s.Dir); err != nil || len(names) == 0 {
		return err
	}
	return m.setAside(filepath.Join(s.Dir, cold.Dirname), "cold files that nothing names")
}

// findLeftovers notes the files that the last run wrote after its last snapshot and rewrite. A replay writes
// their bitmaps anew, and the disk may not hold them twice. Any error is met again once the server runs.
func (m *Manager) findLeftovers(dir string) {
	if names, _ := m.cold.files.List(dir); len(names) > 0 {
		if saved, err := m.readSavedNames(dir); err == nil {
			m.cold.leftovers.Store(new(slices.DeleteFunc(names, saved.has)))
		}
	}
}
