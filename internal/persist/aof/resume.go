package aof

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

// ErrSuspect reports a log that must be replaced and not continued, because a sync of it
// has failed: bytes that can still be read may be only in the system's cache.
var ErrSuspect = errors.New("a sync of the log has failed")

// Resume continues a log whose last part is incremental. It cuts each file to its size
// in the manifest, which must be that of its whole records.
func Resume(dir Dir, manifest Manifest) (*Log, error) {
	if _, err := dir.FS.Stat(dir.suspectPath()); err == nil {
		return nil, ErrSuspect
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A server that was killed may have left files and names that are not yet durable.
	for _, part := range manifest {
		if err := dir.settle(part); err != nil {
			return nil, err
		}
	}
	if err := dir.FS.SyncDir(dir.Path); err != nil {
		return nil, err
	}
	l := &Log{dir: dir, manifest: manifest, tail: manifest[len(manifest)-1]}
	l.cutAt.Store(noCut)
	l.size.Store(manifest.Size())
	l.baseSize.Store(manifest[0].Size)
	var err error
	if l.file, err = dir.FS.Append(l.tail.Path); err != nil {
		return nil, err
	}
	l.removeUnlisted()
	return l, nil
}

func (d Dir) settle(part Part) error {
	if part.Base { // it was synced before it was listed
		return nil
	}
	info, err := d.FS.Stat(part.Path)
	if err != nil {
		return err
	}
	file, err := d.FS.Append(part.Path)
	if err != nil {
		return err
	}
	if info.Size() != part.Size {
		err = file.Truncate(part.Size)
	}
	return errors.Join(err, d.sync(file), file.Close())
}

func (d Dir) suspectPath() string { return filepath.Join(d.Path, d.Prefix+".suspect") }

// sync leaves word of a failure for the next server, which the system would not tell. The
// word need not be durable, since it matters only for as long as the cache lasts.
func (d Dir) sync(file disk.File) error {
	err := file.Sync()
	if err != nil {
		if mark, err := d.FS.Append(d.suspectPath()); err == nil {
			_ = mark.Close()
		}
	}
	return err
}
