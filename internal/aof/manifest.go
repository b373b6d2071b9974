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

	"github.com/bitloom/bitloom/internal/disk"
	"github.com/bitloom/bitloom/internal/resp"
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
	manifest, err := d.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		return d.readWithoutManifest()
	}
	for i := 0; err == nil && i < len(manifest); i++ {
		err = d.stat(&manifest[i])
	}
	return manifest, err
}

func (d Dir) stat(part *Part) error {
	info, err := d.FS.Stat(part.Path)
	if err == nil {
		part.Size, part.Modified = info.Size(), info.ModTime()
	}
	return err
}

func (d Dir) readManifest() (Manifest, error) {
	file, err := d.FS.Open(d.manifestPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, maxManifestLen))
	if err != nil {
		return nil, err
	}
	manifest, err := parseManifest(d.Path, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.manifestPath(), err)
	}
	return manifest, nil
}

func (d Dir) readWithoutManifest() (Manifest, error) {
	single := Part{Path: filepath.Join(filepath.Dir(d.Path), d.Prefix), Base: true}
	if err := d.stat(&single); !errors.Is(err, fs.ErrNotExist) {
		return Manifest{single}, err
	}
	if _, err := d.FS.Stat(disk.TempPath(d.manifestPath())); err == nil {
		return nil, nil // the first manifest was still to come, so nothing depends on these files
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

func parseManifest(dir string, text []byte) (manifest Manifest, err error) {
	offset := 0
	for line := range bytes.Lines(text) {
		if manifest, err = manifest.withLine(dir, line); err != nil {
			return nil, fmt.Errorf("at offset %d: %w", offset, err)
		}
		offset += len(line)
	}
	if len(manifest) == 0 || len(text) == maxManifestLen {
		return nil, fmt.Errorf("at offset %d: the manifest lists no file, or is too long", offset)
	}
	return manifest, nil
}

func (m Manifest) withLine(dir string, line []byte) (Manifest, error) {
	words, err := resp.SplitWords(line)
	if line[0] == '#' || err == nil && len(words) == 0 {
		return m, nil
	}
	fields := map[string]string{}
	for ; len(words) >= 2; words = words[2:] {
		fields[strings.ToLower(string(words[0]))] = string(words[1])
	}
	name, kind := fields["file"], fields["type"]
	seq, _ := strconv.ParseInt(fields["seq"], 10, 62)
	part := Part{Path: filepath.Join(dir, name), Seq: seq, Base: kind == "b"}
	switch last := len(m) - 1; {
	case len(words) > 0 || seq <= 0 || name != filepath.Base(name) || kind != "b" && kind != "i" && kind != "h":
		return nil, errors.New(`expected "file <name> seq <number> type <b, i or h>"`)
	case kind == "h": // history, which Redis had yet to delete
		return m, nil
	case part.Base && last >= 0 && m[0].Base:
		return nil, errors.New("a second base file")
	case part.Base:
		return slices.Insert(m, 0, part), nil
	case last >= 0 && !m[last].Base && seq <= m[last].Seq:
		return nil, errors.New("incremental files out of order")
	}
	return append(m, part), nil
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
	return slices.ContainsFunc(m, func(part Part) bool {
		return !part.Base && (part.Seq > p.Seq || part.Seq == p.Seq && part.Size >= p.Offset)
	})
}
