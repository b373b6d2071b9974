package persist

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/persist/cold"
	"github.com/bitloom/bitloom/internal/persist/disk"
)

const (
	// deposedDirname is a directory inside the server's, on which another server can start.
	deposedDirname = "deposed"
	// deposedMark is an empty file, so that a restart before the full copy does not forget MarkDeposed.
	deposedMark = "deposed.pending"
)

// MarkDeposed says that the data may have writes that no other server has. If a full copy replaces
// it, its files are kept aside, in place of the last such.
func (m *Manager) MarkDeposed() {
	if err := disk.Replace(m.FS, m.Settings.Get().Path(deposedMark), func(disk.File) error { return nil }); err != nil {
		m.Log.Error("Cannot mark the files, which may have writes that the new primary lacks", "error", err)
	}
}

// UnmarkDeposed is for data that has turned out to be the start of its primary's.
func (m *Manager) UnmarkDeposed() { _ = m.FS.Remove(m.Settings.Get().Path(deposedMark)) }

// keepDeposed needs the job lock, and the log stopped. It makes hard links, so it takes no time and no more space.
func (m *Manager) keepDeposed() {
	dir, kept := m.Settings.Get().Dir, m.Settings.Get().Path(deposedDirname)
	if _, err := m.FS.Stat(filepath.Join(dir, deposedMark)); err != nil {
		return
	}
	defer m.UnmarkDeposed()
	paths, err := m.dataFiles()
	if err == nil && len(paths) == 0 {
		return
	} else if err == nil {
		err = linkAll(dir, paths, kept)
	}
	if err != nil {
		m.Log.Error("Cannot keep the files, which may have writes that the new primary lacks", "error", err)
	} else {
		m.Log.Warn("Keeping the files, which may have writes that the new primary lacks", "path", kept)
	}
}

// dataFiles returns the paths of the snapshot, the log and the cold files.
func (m *Manager) dataFiles() (paths []string, err error) {
	paths = []string{m.dumpPath()}
	for _, dir := range []string{m.logDir().Path, m.Settings.Get().Path(cold.Dirname)} {
		names, err := m.FS.List(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := m.FS.Stat(path)
		return errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()
	}), nil
}

// linkAll replaces the directory to, once all the files are in the new one.
func linkAll(from string, paths []string, to string) error {
	temp := disk.TempPath(to)
	err := os.RemoveAll(temp)
	for i := 0; i < len(paths) && err == nil; i++ {
		link := filepath.Join(temp, strings.TrimPrefix(paths[i], from+string(filepath.Separator)))
		if err = os.MkdirAll(filepath.Dir(link), 0o755); err == nil {
			err = os.Link(paths[i], link)
		}
	}
	if err == nil {
		err = os.RemoveAll(to)
	}
	if err == nil {
		err = os.Rename(temp, to)
	}
	return errors.Join(err, os.RemoveAll(temp))
}
