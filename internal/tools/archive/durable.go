package archive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

// makeDir is os.MkdirAll, with each new directory synced into its parent.
func makeDir(dir string) error {
	dir = filepath.Clean(dir)
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return disk.OS{}.SyncDir(parent)
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
