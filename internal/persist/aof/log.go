package aof

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

// The log keeps disk space reserved ahead of its end. So a disk that fills up is
// noticed while the writes that have been accepted still fit.
const (
	minReserve = 256 << 10
	maxReserve = 16 << 20
)

// A Log appends the journal to the last incremental file. One goroutine at a time
// may write to it, while others sync it and one rewrites it.
type Log struct {
	// SyncAlways says whether Write returns only when its bytes are durable. Set it before the first.
	SyncAlways func() bool

	dir      Dir
	cutAt    atomic.Int64 // the journal offset at which the next file starts
	size     atomic.Int64 // of all parts
	baseSize atomic.Int64 // the same, after the last rewrite
	shortage atomic.Pointer[error]
	broken   atomic.Pointer[error]

	mu          sync.Mutex
	manifest    Manifest // nil until the first base has been written
	tail        Part
	file        disk.File
	written     int64 // journal bytes
	reserved    int64
	cutErr      error
	mayBeListed bool
	syncing     sync.RWMutex // keeps file open during a Sync that does not hold mu

	// Syncs take turns, because the system tells only one of them of a failure.
	syncTurn sync.Mutex
	synced   int64
}

// Create starts a new log. It takes the place of any that is on disk only when
// Rebase has given it its base.
func Create(dir Dir) (*Log, error) {
	l := &Log{dir: dir}
	l.cutAt.Store(noCut)
	err := dir.FS.Mkdir(dir.Path)
	if err == nil { // an unfinished manifest marks the parts that follow as unfinished too
		err = disk.Write(dir.FS, disk.TempPath(dir.manifestPath()), func(disk.File) error { return nil })
	}
	if err == nil {
		err = errors.Join(dir.FS.SyncDir(dir.Path), dir.FS.SyncDir(filepath.Dir(dir.Path)))
	}
	if err == nil {
		l.tail, l.file, err = l.nextIncrement()
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// nextPart names a file that has never been used.
func (l *Log) nextPart(kind string) (Part, error) {
	names, err := l.dir.parts()
	seq := l.tail.Seq
	for _, name := range names {
		seq = max(seq, l.dir.seqOf(name))
	}
	return Part{Path: filepath.Join(l.dir.Path, fmt.Sprintf("%s.%d.%s", l.dir.Prefix, seq+1, kind)), Seq: seq + 1}, err
}

func (l *Log) nextIncrement() (part Part, file disk.File, err error) {
	if part, err = l.nextPart("incr.aof"); err == nil {
		file, err = l.dir.FS.Append(part.Path)
	}
	return part, file, err
}

// Write appends journal bytes. After an error, it may be called again with the rest.
func (l *Log) Write(p []byte) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Broken(); err != nil { // bytes after a hole would keep the log from loading
		return 0, err
	}
	if cut := l.cutAt.Load(); cut != noCut && cut < l.written+int64(len(p)) {
		if n, err = l.append(p[:cut-l.written]); err != nil {
			return n, err
		}
		if l.cut(); l.Broken() != nil {
			return n, l.Broken()
		}
	}
	more, err := l.append(p[n:])
	if err == nil && l.SyncAlways() {
		err = l.sync(l.file, l.written)
	}
	return n + more, err
}

func (l *Log) append(p []byte) (int, error) {
	n, err := l.file.Write(p)
	l.written, l.tail.Size = l.written+int64(n), l.tail.Size+int64(n)
	l.size.Add(int64(n))
	if err != nil {
		l.shortage.Store(&err)
		return n, err
	}
	l.reserve()
	return n, nil
}

func (l *Log) reserve() {
	var err error
	if l.reserved-l.tail.Size < minReserve/2 {
		for _, length := range []int64{min(max(l.tail.Size/8, minReserve), maxReserve), minReserve} {
			if err = l.file.Reserve(l.tail.Size, length); err == nil {
				l.reserved = l.tail.Size + length
				break
			}
		}
	}
	if err != nil {
		failure := err
		l.shortage.Store(&failure)
	} else if l.shortage.Load() != nil {
		l.shortage.Store(nil)
	}
}

// Recheck looks whether a disk that was short of space has some again. Call it when
// the journal has been written to its end.
func (l *Log) Recheck() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserve()
}

// Trouble returns why the log can take no further writes for now, or nil.
func (l *Log) Trouble() error {
	if err := l.shortage.Load(); err != nil {
		return *err
	}
	return l.Broken()
}

// Broken returns the error of a failed sync. The system may then have dropped any of
// the bytes, whatever later syncs say, so only a new log is to be trusted.
func (l *Log) Broken() error {
	if err := l.broken.Load(); err != nil {
		return *err
	}
	return nil
}

// Sync makes what has been written durable. Writes go on meanwhile.
func (l *Log) Sync() error {
	l.mu.Lock()
	file, written := l.file, l.written
	l.syncing.RLock()
	defer l.syncing.RUnlock()
	l.mu.Unlock()
	return l.sync(file, written)
}

func (l *Log) sync(file disk.File, written int64) error {
	l.syncTurn.Lock()
	defer l.syncTurn.Unlock()
	if l.synced < written && l.Broken() == nil {
		if err := l.dir.sync(file); err != nil {
			l.broken.Store(&err)
		} else {
			l.synced = written
		}
	}
	return l.Broken()
}

// Listed reports whether the log has its first base, without which it would not be loaded.
func (l *Log) Listed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.manifest != nil
}

// Sizes returns the log's size now and after its last rewrite.
func (l *Log) Sizes() (current, base int64) { return l.size.Load(), l.baseSize.Load() }

// Position returns where a journal offset lies, or will lie, if no cut comes between.
func (l *Log) Position(offset int64) Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Position{l.tail.Seq, l.tail.Size + offset - l.written}
}

// Close syncs the log and closes it. A log that never got its base is deleted.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := errors.Join(l.sync(l.file, l.written), l.closeFile())
	if l.manifest == nil && !l.mayBeListed {
		_ = l.dir.FS.Remove(l.tail.Path)
	}
	return err
}

func (l *Log) closeFile() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	return l.file.Close()
}
