package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Persistence is the settings of the snapshot and the append-only log.
type Persistence struct {
	SavePoints            []SavePoint
	DBFilename            string
	StopWritesOnSaveError bool
	Compression           bool
	AppendFsync           string
	AppendFilename        string
	AppendDirname         string
	LoadTruncated         bool
	RewritePercentage     int
	RewriteMinSize        int
	appendOnly            string // "yes", "no", or "" if it was not given
}

// A SavePoint asks for a snapshot once there have been Changes and Seconds have passed.
type SavePoint struct{ Seconds, Changes int64 }

// AppendOnly reports whether the log is on. Unless appendonly was given, it is off
// only where there are no save points, which is how Redis's users ask for no files.
func (p *Persistence) AppendOnly() bool {
	return p.appendOnly == "yes" || p.appendOnly == "" && len(p.SavePoints) > 0
}

// settle keeps a later change of the save points from switching the log.
func (p *Persistence) settle() { p.appendOnly = appendOnly{p}.get() }

var persistenceSection = section{"Persistence", []row{
	{"appendonly", "yes", 0, func(s *Settings) field { return appendOnly{&s.Persistence} },
		"Logs every write before it is acknowledged. If this is not given, `save \"\"` turns it off."},
	{"appendfsync", "everysec", 0, func(s *Settings) field { return oneOf(&s.AppendFsync, "everysec always no") },
		"When the log is forced to the disk."},
	{"auto-aof-rewrite-percentage", "100", 0, func(s *Settings) field { return integer{&s.RewritePercentage, 0, maxInt32} },
		"How much the log grows before it is rewritten, or 0 for never."},
	{"auto-aof-rewrite-min-size", "64mb", 0, func(s *Settings) field { return size{&s.RewriteMinSize, 0, maxInt} },
		"The size below which it is not rewritten."},
	{"aof-load-truncated", "yes", 0, func(s *Settings) field { return boolean{&s.LoadTruncated} },
		"Cuts off a torn last record instead of refusing to start."},
	{"appenddirname", "appendonlydir", immutable, func(s *Settings) field { return fileName{text{&s.AppendDirname}} },
		"The log's directory, inside `dir`."},
	{"appendfilename", "appendonly.aof", immutable, func(s *Settings) field { return fileName{text{&s.AppendFilename}} },
		"The start of its files' names."},
	{"save", "3600 1 300 100 60 10000", list, func(s *Settings) field { return savePoints{&s.SavePoints} },
		"Pairs of seconds and changes after which a snapshot is saved. With any, one is also saved at shutdown."},
	{"dbfilename", "dump.rdb", protected, func(s *Settings) field { return fileName{text{&s.DBFilename}} },
		"The snapshot's name, inside `dir`."},
	{"rdbcompression", "yes", 0, func(s *Settings) field { return boolean{&s.Compression} },
		"Compresses strings in snapshots. Long runs of zeros are compressed regardless."},
	{"stop-writes-on-bgsave-error", "yes", 0, func(s *Settings) field { return boolean{&s.StopWritesOnSaveError} },
		"Refuses writes while there are save points and the last snapshot has failed."},
}}

type appendOnly struct{ p *Persistence }

func (f appendOnly) takes() string { return boolean{}.takes() }

func (f appendOnly) get() string {
	on := f.p.AppendOnly()
	return boolean{&on}.get()
}

func (f appendOnly) set(value string) error {
	f.p.appendOnly = strings.ToLower(value)
	return boolean{new(bool)}.set(value)
}

type fileName struct{ text }

func (f fileName) takes() string { return "a file name" }

func (f fileName) set(value string) error {
	if value != filepath.Base(value) || value == "." || value == ".." || value == "/" {
		return errors.New("can't be a path, just a filename")
	}
	return f.text.set(value)
}

type savePoints struct{ p *[]SavePoint }

func (f savePoints) takes() string { return "pairs of numbers" }

func (f savePoints) get() string {
	var pairs []string
	for _, point := range *f.p {
		pairs = append(pairs, fmt.Sprint(point.Seconds, point.Changes))
	}
	return strings.Join(pairs, " ")
}

func (f savePoints) set(value string) error {
	*f.p = nil
	for pair := range slices.Chunk(strings.Fields(value), 2) {
		seconds, err := strconv.ParseUint(pair[0], 10, 32)
		changes, err2 := strconv.ParseUint(pair[len(pair)-1], 10, 63)
		if err != nil || err2 != nil || seconds == 0 || len(pair) < 2 {
			return errors.New("Invalid save parameters") //nolint:staticcheck // Redis's text
		}
		*f.p = append(*f.p, SavePoint{int64(seconds), int64(changes)})
	}
	return nil
}
