package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/persist/rdb"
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
	// In a snapshot, the size and fingerprint of a log that was on disk and not running.
	auxReplaces = "bitloom-replaces-log"
)

const rdbChecksumLen = 8

// A dump is the snapshot file.
type dump struct {
	path     string
	size     int64
	modified time.Time
	aux      map[string]string
	checksum []byte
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
	if d.checksum, err = m.readRange(d.path, max(d.size-rdbChecksumLen, 0), d.size); err != nil {
		return nil, err
	}
	d.aux, err = m.readAux(d.path, d.size)
	return d, err
}

func (m *Manager) readRange(path string, start, end int64) ([]byte, error) {
	file, err := m.FS.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	part := make([]byte, end-start)
	_, err = io.ReadFull(io.NewSectionReader(file, start, end-start), part)
	return part, err
}

// readAux returns the fields at the start of an RDB file, or none for any other file.
// Damage is reported when the file is loaded.
func (m *Manager) readAux(path string, size int64) (map[string]string, error) {
	aux, _, err := m.readAuxChecked(path, size)
	return aux, err
}

var errLongField = errors.New("an auxiliary field is too long")

// readAuxChecked tells a disk that fails from a file that is damaged, and so may have more fields.
func (m *Manager) readAuxChecked(path string, size int64) (aux map[string]string, damage, err error) {
	file, err := m.FS.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	in := &faultKeeper{Reader: io.NewSectionReader(file, 0, size)}
	aux = map[string]string{}
	_, damage = rdb.Read(in, rdb.Options{
		Settings: m.Settings.Get(),
		Admit:    func(int) error { return errLongField },
		Aux:      func(name, value string) { aux[name] = value },
	}, nil)
	return aux, damage, in.fault
}

// A faultKeeper remembers an error other than the end of its input.
type faultKeeper struct {
	io.Reader
	fault error
}

func (k *faultKeeper) Read(p []byte) (int, error) {
	n, err := k.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		k.fault = err
	}
	return n, err
}

func (d *dump) fingerprint() string {
	return fmt.Sprintf("%d %x %s", d.size, d.checksum, d.aux[auxTime])
}

// dumpFingerprint is that of the snapshot that a power cut would leave.
func (m *Manager) dumpFingerprint() (string, error) {
	d, err := m.readDump()
	if d == nil || err != nil {
		return "", err
	}
	return d.fingerprint(), m.FS.SyncDir(filepath.Dir(d.path))
}

func logFingerprint(log aof.Manifest, base map[string]string) uint64 {
	fields := []string{base[auxLog], base[auxTime]}
	for _, part := range log {
		fields = append(fields, filepath.Base(part.Path))
	}
	return xxh3.HashString(strings.Join(fields, " "))
}

// relationToLog returns the fields of a snapshot that is about to be saved.
func (m *Manager) relationToLog(s *snapshot) (map[string]string, error) {
	if running := m.running.Load(); running != nil && running.Broken() == nil {
		at := running.Position(s.JournalOffset)
		return map[string]string{auxLog: fmt.Sprintf("%s %d %d", running.id, at.Seq, at.Offset)}, nil
	}
	log, err := m.logDir().Read()
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil || len(log) == 0 { // a damaged log must not keep the data from being saved
		return nil, nil
	}
	base, err := m.readAux(log[0].Path, log[0].Size)
	if err == nil {
		err = m.FS.SyncDir(filepath.Dir(log[0].Path)) // or a power cut could bring another manifest back
	}
	return map[string]string{auxReplaces: fmt.Sprint(log.Size(), logFingerprint(log, base))}, err
}

// A verdict says which of a snapshot and a log has the newest data.
type verdict int

const (
	undecided verdict = iota
	logIsNewest
	dumpIsNewest
)

// byLineage decides from what the files say of each other.
func byLineage(d *dump, log aof.Manifest, base map[string]string) verdict {
	var id string
	var at aof.Position
	_, _ = fmt.Sscan(d.aux[auxLog], &id, &at.Seq, &at.Offset)
	var replacedSize int64 // a power cut may have made the log shorter since
	var replaced uint64
	_, _ = fmt.Sscan(d.aux[auxReplaces], &replacedSize, &replaced)
	switch ofThisLog := id != "" && id == base[auxLog]; {
	case ofThisLog && log.Reaches(at), base[auxCovers] == d.fingerprint():
		return logIsNewest
	case ofThisLog, replaced == logFingerprint(log, base) && log.Size() <= replacedSize:
		return dumpIsNewest
	}
	return undecided
}

// byTime decides for files that Redis wrote. An RDB file holds the data of the second in
// its header. File times count only where they agree with that, since copying changes them.
func byTime(d *dump, log aof.Manifest, base map[string]string) verdict {
	saved, err := strconv.ParseInt(d.aux[auxTime], 10, 64)
	rewritten, _ := strconv.ParseInt(base[auxTime], 10, 64)
	written := log.Modified()
	switch {
	case err != nil:
		return undecided
	case rewritten <= saved && written.Unix() < saved && written.Unix() >= max(rewritten-1, earliestWrite):
		return dumpIsNewest
	case base[auxLog] != "": // our log has never seen this snapshot, so someone has brought it
		return undecided
	case rewritten > saved:
		return logIsNewest
	case written.After(d.modified) && inPlace(d.modified, d.size, saved) && inPlace(log[0].Modified, log[0].Size, rewritten):
		return logIsNewest
	}
	return undecided
}

// earliestWrite is the start of 2009, before Redis. Archives and images date files earlier.
const earliestWrite = 1230768000

// inPlace reports whether an RDB file was complete about when one begun at that second would be.
func inPlace(modified time.Time, size, began int64) bool {
	const slowestSave = 5 << 20 // bytes a second
	took := modified.Unix() - began
	return took >= -1 && took <= 1+size/slowestSave
}
