// Package aof reads and writes Redis's multi-part append-only directory.
//
// A manifest lists one base file, which holds the data as it once was, and the
// incremental files that hold every write since, as commands:
//
//	file appendonly.aof.2.base.rdb seq 2 type b
//	file appendonly.aof.2.incr.aof seq 2 type i
//
// A file counts only once the manifest lists it, and the manifest is replaced
// atomically, so the directory is whole at every instant.
package aof

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/disk"
)

const maxManifestLen = 1 << 20

// A Dir names a log: Path is appenddirname and Prefix is appendfilename.
type Dir struct {
	FS           disk.FS
	Path, Prefix string
}

// A Part is one file of the log.
type Part struct {
	Path     string
	Seq      int64
	Base     bool
	Size     int64
	Modified time.Time
}

// A Manifest is the log's parts in the order of replay. It is empty if there is no log.
type Manifest []Part

func (d Dir) manifestPath() string { return filepath.Join(d.Path, d.Prefix+".manifest") }

// Read returns the log that is on disk. The single file of Redis 6 and before counts
// as a log of one part.
func (d Dir) Read() (Manifest, error) {
	manifest, retired, err := d.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		return d.readWithoutManifest()
	}
	for i := 0; err == nil && i < len(manifest); i++ {
		if err = d.stat(&manifest[i]); err != nil {
			err = fmt.Errorf("%s lists a file that cannot be read: %w", d.manifestPath(), err)
		}
	}
	if err == nil {
		err = d.checkUnlisted(manifest, retired)
	}
	return manifest, err
}

// checkUnlisted finds a manifest that has lost its first or last lines, by the files that
// they listed: no rewrite leaves such files behind, unless it marks them as unfinished.
// Incremental files up to the number known are accounted for, though m lacks them.
func (d Dir) checkUnlisted(m Manifest, known int64) error {
	if _, err := d.FS.Stat(disk.TempPath(d.manifestPath())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names, err := d.parts()
	if err != nil {
		return err
	}
	if last := m[len(m)-1]; !last.Base {
		known = last.Seq
	}
	for _, name := range names {
		part, lost := Part{Path: filepath.Join(d.Path, name)}, !m[0].Base
		if isIncrement(name) {
			lost = d.seqOf(name) > known
		}
		if !lost {
			continue
		}
		if err := d.stat(&part); err != nil {
			return err
		} else if part.Size > 0 {
			return fmt.Errorf("%s does not list %s, which has data: restore the manifest, or move that file away",
				d.manifestPath(), part.Path)
		}
	}
	return nil
}

func isIncrement(name string) bool { return strings.HasSuffix(name, ".incr.aof") }

func (d Dir) stat(part *Part) error {
	info, err := d.FS.Stat(part.Path)
	if err == nil {
		part.Size, part.Modified = info.Size(), info.ModTime()
	}
	return err
}

func (d Dir) readManifest() (m Manifest, retired int64, err error) {
	file, err := d.FS.Open(d.manifestPath())
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, maxManifestLen))
	if err != nil {
		return nil, 0, err
	}
	if m, retired, err = d.parseManifest(text); err != nil {
		err = fmt.Errorf("%s: %w", d.manifestPath(), err)
	}
	return m, retired, err
}

func (d Dir) readWithoutManifest() (Manifest, error) {
	single := Part{Path: filepath.Join(filepath.Dir(d.Path), d.Prefix), Base: true}
	if err := d.stat(&single); !errors.Is(err, fs.ErrNotExist) {
		return Manifest{single}, err
	}
	if _, err := d.FS.Stat(disk.TempPath(d.manifestPath())); !errors.Is(err, fs.ErrNotExist) {
		return nil, err // the first manifest was still to come, so nothing depends on these files
	}
	names, err := d.parts()
	if len(names) > 0 {
		err = fmt.Errorf("%s is missing, but %s is there: restore the manifest, or move the directory away",
			d.manifestPath(), names[0])
	}
	return nil, err
}

// parts returns the names of the files that look like parts, listed or not.
func (d Dir) parts() ([]string, error) {
	names, err := d.FS.List(d.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return d.seqOf(name) == 0 }), err
}

// seqOf returns the number in a part's name, or zero for any other name.
func (d Dir) seqOf(name string) int64 {
	rest, ours := strings.CutPrefix(name, d.Prefix+".")
	number, kind, _ := strings.Cut(rest, ".")
	seq, err := strconv.ParseUint(number, 10, 62)
	if !ours || err != nil || kind != "base.rdb" && kind != "base.aof" && kind != "incr.aof" {
		return 0
	}
	return int64(seq)
}

// commit makes m the log.
func (d Dir) commit(m Manifest) error {
	var text []byte
	for _, part := range m {
		name, kind := []byte(filepath.Base(part.Path)), 'i'
		if quoted := resp.AppendQuoted(nil, name); len(quoted) > len(name)+2 || bytes.ContainsAny(name, " '") {
			name = quoted
		}
		if part.Base {
			kind = 'b'
		}
		text = fmt.Appendf(text, "file %s seq %d type %c\n", name, part.Seq, kind)
	}
	if err := d.FS.SyncDir(d.Path); err != nil { // the parts' names, before anything refers to them
		return err
	}
	return disk.Replace(d.FS, d.manifestPath(), func(file disk.File) error {
		_, err := file.Write(text)
		return err
	})
}

// Size returns the sum of the parts' sizes.
func (m Manifest) Size() (size int64) {
	for _, part := range m {
		size += part.Size
	}
	return size
}

// Modified returns the time of the last write.
func (m Manifest) Modified() (last time.Time) {
	for _, part := range m {
		if part.Size > 0 && part.Modified.After(last) {
			last = part.Modified
		}
	}
	return last
}

// A Position is a place in a log's incremental files.
type Position struct{ Seq, Offset int64 }

// Reaches reports whether the log holds everything that was written before p.
func (m Manifest) Reaches(p Position) bool {
	i := slices.IndexFunc(m, func(part Part) bool { return !part.Base && part.Seq >= p.Seq })
	return i >= 0 && (m[i].Seq > p.Seq || m[i].Size >= p.Offset)
}
