package persistence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/aof"
	"github.com/bitloom/bitloom/internal/rdb"
)

// Bitloom's files say how they relate to each other, in fields that Redis ignores, so
// start-up knows which is newer without trusting file times.
const (
	auxTime = "ctime"
	// In a base, the log's id, which rewrites keep. In a snapshot, the id of the log that
	// was running and the Position in it.
	auxLog = "bitloom-log"
	// In a base, the fingerprint of the snapshot that was on disk when it was written.
	auxCovers = "bitloom-covers-snapshot"
	// In a snapshot, the fingerprint of a log that was on disk and not running.
	auxReplaces = "bitloom-replaces-log"
)

const rdbChecksumLen = 8

// A dump is the snapshot file.
type dump struct {
	path     string
	size     int64
	modified time.Time
	aux      map[string]string
	checksum [rdbChecksumLen]byte
}

// readDump returns nil if there is no snapshot file.
func (m *Manager) readDump() (*dump, error) {
	d := &dump{path: m.dumpPath()}
	info, err := m.FS.Stat(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	d.size, d.modified = info.Size(), info.ModTime()
	file, err := m.FS.Open(d.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, _ = file.ReadAt(d.checksum[:], d.size-rdbChecksumLen) // damage is reported if the file is loaded
	d.aux = m.readAux(file, d.size)
	return d, nil
}

var errFirstKey = errors.New("reached the first key")

// readAux returns the fields at the start of an RDB file, or none for any other file.
func (m *Manager) readAux(file io.ReaderAt, size int64) map[string]string {
	const headLen = 64 << 10
	aux := map[string]string{}
	_, _ = rdb.Read(io.NewSectionReader(file, 0, min(size, headLen)), rdb.Options{
		Settings: m.Settings.Get(),
		Admit:    func(int) error { return errFirstKey },
		Aux:      func(name, value string) { aux[name] = value },
	}, func(rdb.Entry) error { return errFirstKey })
	return aux
}

func (m *Manager) baseAux(log aof.Manifest) map[string]string {
	file, err := m.FS.Open(log[0].Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	return m.readAux(file, log[0].Size)
}

func (d *dump) fingerprint() string {
	return fmt.Sprintf("%d %x %s", d.size, d.checksum, d.aux[auxTime])
}

func (m *Manager) dumpFingerprint() string {
	if d, _ := m.readDump(); d != nil {
		return d.fingerprint()
	}
	return ""
}

func (m *Manager) logFingerprint(log aof.Manifest) string {
	base := m.baseAux(log)
	fields := []string{base[auxLog], base[auxTime]}
	for _, part := range log {
		fields = append(fields, filepath.Base(part.Path), strconv.FormatInt(part.Size, 10))
	}
	return strings.Join(fields, " ")
}

// relationToLog returns the fields of a snapshot that is about to be saved.
func (m *Manager) relationToLog(s *snapshot) map[string]string {
	if running := m.running.Load(); running != nil && running.Broken() == nil {
		at := running.Position(s.JournalOffset)
		return map[string]string{auxLog: fmt.Sprintf("%s %d %d", running.id, at.Seq, at.Offset)}
	}
	if log, _ := m.logDir().Read(); len(log) > 0 {
		return map[string]string{auxReplaces: m.logFingerprint(log)}
	}
	return nil
}

// A verdict says which of a snapshot and a log has the newest data.
type verdict int

const (
	undecided verdict = iota
	logIsNewest
	dumpIsNewest
)

// byLineage decides from what the files say of each other.
func (m *Manager) byLineage(d *dump, log aof.Manifest, base map[string]string) verdict {
	var id string
	var at aof.Position
	_, _ = fmt.Sscan(d.aux[auxLog], &id, &at.Seq, &at.Offset)
	switch ofThisLog := id != "" && id == base[auxLog]; {
	case ofThisLog && log.Reaches(at), base[auxCovers] == d.fingerprint():
		return logIsNewest
	case ofThisLog, d.aux[auxReplaces] == m.logFingerprint(log):
		return dumpIsNewest
	}
	return undecided
}

// byTime decides for files that Redis wrote. A snapshot holds the data of the second in
// its header, and was complete at its modification time. If those two are far apart, the
// files have been copied, and their times say nothing.
func byTime(d *dump, log aof.Manifest, base map[string]string) verdict {
	const slowestSave = 5 << 20 // bytes a second
	began, err := strconv.ParseInt(d.aux[auxTime], 10, 64)
	rewritten, _ := strconv.ParseInt(base[auxTime], 10, 64)
	copied := d.modified.Unix()-began > 1+d.size/slowestSave
	switch {
	case err != nil:
		return undecided
	case log.Modified().Before(time.Unix(began, 0)):
		return dumpIsNewest
	case base[auxLog] != "": // our log has never seen this snapshot, so someone has brought it
		return undecided
	case rewritten > began, !copied && log.Modified().After(d.modified):
		return logIsNewest
	}
	return undecided
}
