package aof

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

const noCut = -1

// CutAt makes a new file start at a journal offset that has not been passed. It does
// no I/O, so it may be called while a snapshot's shards are held.
func (l *Log) CutAt(offset int64) { l.cutAt.Store(offset) }

// CancelCut takes back a cut that no Rebase will follow.
func (l *Log) CancelCut() {
	l.mu.Lock() // a cut that is under way would otherwise clear the next CutAt
	defer l.mu.Unlock()
	l.cutAt.Store(noCut)
}

// cut starts the new file. If that fails, the log goes on in the old one.
func (l *Log) cut() {
	l.cutAt.Store(noCut)
	if l.cutErr = l.sync(l.file, l.written); l.cutErr != nil || l.tail.Size == 0 {
		return
	}
	next, file, err := l.nextIncrement()
	if l.cutErr = err; err != nil {
		return
	}
	manifest := append(slices.Clone(l.manifest), next)
	if l.cutErr = l.dir.commit(manifest); l.cutErr != nil {
		_ = file.Close()
		return
	}
	_ = l.closeFile() // its contents are durable
	l.manifest, l.tail, l.file, l.reserved = manifest, next, file, 0
}

// Rebase replaces all that precedes the cut, which the journal must have been written
// up to, by the base file that write produces.
func (l *Log) Rebase(write func(disk.File) error) error {
	l.mu.Lock()
	if l.cutAt.Load() != noCut {
		l.cut()
	}
	cutErr := l.cutErr
	base, err := l.nextPart("base.rdb")
	l.mu.Unlock()
	if err = errors.Join(cutErr, err); err != nil {
		return err
	}
	base.Base = true
	if err = disk.Write(l.dir.FS, base.Path, write); err == nil {
		err = l.dir.stat(&base)
	}
	if err != nil {
		_ = l.dir.FS.Remove(base.Path)
		return err
	}
	return l.adopt(base)
}

// adopt needs no lock while it commits, because only a cut changes the tail's name.
func (l *Log) adopt(base Part) error {
	l.mu.Lock()
	manifest, first := Manifest{base, l.tail}, l.manifest == nil
	l.mayBeListed = true // even if the commit reports a failure
	l.mu.Unlock()
	if err := l.Sync(); err != nil {
		return err
	}
	if err := l.dir.commit(manifest); err != nil {
		return err
	}
	l.mu.Lock()
	l.manifest = manifest
	l.size.Store(base.Size + l.tail.Size)
	l.baseSize.Store(base.Size + l.tail.Size)
	l.mu.Unlock()
	l.removeUnlisted()
	if first && l.Broken() == nil {
		_ = l.dir.FS.Remove(l.dir.suspectPath()) // it was about the log before
	}
	return nil
}

// removeUnlisted deletes what rewrites have left. What it cannot delete does no harm.
func (l *Log) removeUnlisted() {
	names, _ := l.dir.parts()
	for _, name := range names {
		path := filepath.Join(l.dir.Path, name)
		if !slices.ContainsFunc(l.manifest, func(part Part) bool { return part.Path == path }) {
			_ = l.dir.FS.Remove(path)
		}
	}
}
