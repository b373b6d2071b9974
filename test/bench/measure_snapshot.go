package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

const (
	snapshotName = "dump.rdb"
	mebibyte     = 1 << 20
)

var (
	snapshotSize      = measure{quantity: size, unit: "MiB", take: takeSnapshotSize}
	loadTime          = measure{quantity: duration, take: takeLoadTime}
	memoryWhileSaving = measure{quantity: size, unit: "MiB", take: takeMemoryWhileSaving}
	stallWhileSaving  = measure{quantity: duration, take: takeStallWhileSaving}
)

// snapshot describes the server's file, which it saves if no row has yet.
func (s *server) snapshot() (os.FileInfo, error) {
	path := filepath.Join(s.Dir, snapshotName)
	if info, err := os.Stat(path); err == nil {
		return info, nil
	}
	if _, err := play(s.Addr, once("SAVE").encode(0)); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

func takeSnapshotSize(s *server, _ *script) (sample, error) {
	file, err := s.snapshot()
	if err != nil {
		return sample{}, err
	}
	return sample{figure: float64(file.Size()) / mebibyte}, nil
}

// takeLoadTime starts a twin of the server on its snapshot, and gives both the work.
func takeLoadTime(s *server, work *script) (got sample, err error) {
	dir := filepath.Join(s.Dir, "twin")
	defer os.RemoveAll(dir)
	_, err = s.snapshot()
	err = errors.Join(err, os.Mkdir(dir, 0o700), os.Link(filepath.Join(s.Dir, snapshotName), filepath.Join(dir, snapshotName)))
	if err != nil {
		return sample{}, err
	}
	options := s.options
	options.Args = slices.Concat(options.Args, []string{"--dir", dir})
	twin, got, err := timeStart(options)
	if err != nil {
		return sample{}, err
	}
	defer func() { err = errors.Join(err, twin.Stop()) }()
	saved, err1 := play(s.Addr, work)
	loaded, err2 := play(twin.Addr, work)
	if err = errors.Join(err1, err2); err == nil && saved.digest != loaded.digest {
		err = errors.New("the loaded data differ from the saved")
	}
	s.noteRound(work, loaded)
	return got, err
}

// timeStart starts a server, and measures how long it takes to load its data.
func timeStart(options harness.Options) (p *harness.Process, got sample, err error) {
	start := time.Now()
	if p, err = harness.Start(options); err != nil {
		return nil, got, err
	}
	if err = (&server{Process: p}).withConn(awaitLoaded); err == nil {
		got.figure = time.Since(start).Seconds()
		got.cpu, err = cpuTime(p.Pid())
	}
	if err != nil {
		return nil, got, errors.Join(err, p.Stop())
	}
	return p, got, nil
}

func awaitLoaded(conn *harness.Conn) error {
	return await("the load to end", time.Millisecond, func() (bool, error) {
		reply, err := ask(conn, "EXISTS", "any")
		if err != nil && strings.HasPrefix(reply.Text, "LOADING") {
			return false, nil
		}
		return true, err
	})
}

// takeMemoryWhileSaving has a save of its own, since reading Pss can stall a server.
func takeMemoryWhileSaving(s *server, work *script) (sample, error) {
	before, err := familyBytes(s.Pid())
	if err != nil {
		return sample{}, err
	}
	peak := before
	_, err = s.saveUnder(work, func() error {
		now, err := familyBytes(s.Pid())
		peak = max(peak, now)
		return err
	})
	return sample{figure: float64(peak-before) / mebibyte}, err
}

func takeStallWhileSaving(s *server, work *script) (sample, error) {
	worst, err := s.saveUnder(work, func() error { return nil })
	return sample{figure: worst}, err
}

// saveUnder plays work from just before a BGSAVE to its end.
// It calls watch at intervals, and returns the worst latency in seconds.
func (s *server) saveUnder(work *script, watch func() error) (worst float64, err error) {
	return s.worstLatency(work, func() error {
		time.Sleep(10 * time.Millisecond) // so that writes are under way when a peer forks
		return s.withConn(func(conn *harness.Conn) error { return saveInBackground(conn, 100*time.Millisecond, watch) })
	})
}

func saveInBackground(conn *harness.Conn, interval time.Duration, watch func() error) error {
	before, err := persistenceInfo(conn)
	if err == nil {
		_, err = ask(conn, "BGSAVE")
	}
	if err != nil {
		return err
	}
	return await("BGSAVE to end", interval, func() (bool, error) {
		watchErr := watch()
		info, err := persistenceInfo(conn)
		ended := info["rdb_bgsave_in_progress"] == "0" && info["rdb_saves"] != before["rdb_saves"]
		if err == nil && info["rdb_last_bgsave_status"] != "ok" {
			err = errors.New("BGSAVE failed")
		}
		return ended, errors.Join(err, watchErr)
	})
}

func persistenceInfo(conn *harness.Conn) (map[string]string, error) {
	reply, err := ask(conn, "INFO", "persistence")
	fields := map[string]string{}
	for line := range strings.FieldsSeq(reply.Text) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = value
	}
	return fields, err
}
