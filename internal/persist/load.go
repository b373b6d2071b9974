package persist

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist/aof"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
)

const (
	// keysPerLock lets INFO in during a load.
	keysPerLock      = 4096
	progressInterval = 2 * time.Second

	becauseOfColdBitmaps = "because its cold bitmaps must come back: set cold-after to leave them on disk"
)

func (m *Manager) loadDump(ctx context.Context, d *dump) (source, error) {
	m.beginLoad(d.size)
	err := m.withFile(ctx, d.path, func(file io.ReaderAt) error {
		_, err := m.loadRDB(m.Store, io.NewSectionReader(file, 0, d.size), m.Store.Clock().UnixMilli(), m.ownFile())
		return err
	})
	return source{path: d.path}, err
}

func (m *Manager) loadLog(ctx context.Context, store *keyspace.Store, log aof.Manifest) (source, error) {
	m.beginLoad(log.Size())
	found := source{path: m.logDir().Path, log: slices.Clone(log)}
	if log[0].Seq == 0 {
		found.path = log[0].Path
	}
	for i, part := range log {
		err := m.withFile(ctx, part.Path, func(file io.ReaderAt) (err error) {
			whole, err := m.loadPart(ctx, store, file, part)
			switch found.log[i].Size = whole; {
			case err != nil || whole == part.Size:
				return err
			case log[i+1:].Size() > 0 || part.Base && len(log) > 1: // a base is whole before it is listed
				return fmt.Errorf("at offset %d: the file ends inside a record, but later files go on", whole)
			case !m.Settings.Get().LoadTruncated:
				return fmt.Errorf("at offset %d: the last record is torn, and aof-load-truncated is no", whole)
			}
			m.Log.Warn("Cutting a torn record or an unfinished MULTI off the append-only log",
				"file", part.Path, "offset", whole, "bytes", part.Size-whole)
			return nil
		})
		if err != nil {
			return source{}, err
		}
	}
	store.NewLocker().Compact() // or bitmaps that are loose only for now would have keys evicted
	return found, nil
}

// loadPart returns the size of the part's whole records.
func (m *Manager) loadPart(ctx context.Context, store *keyspace.Store, file io.ReaderAt, part aof.Part) (whole int64, err error) {
	var first [1]byte
	n, err := file.ReadAt(first[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if part.Base && (strings.HasSuffix(part.Path, ".rdb") || n == 1 && first[0] != '*' && first[0] != '#') {
		// Later commands saw even the keys that have expired by now.
		if whole, err = m.loadRDB(store, io.NewSectionReader(file, 0, part.Size), 0, m.ownFile()); err != nil {
			return 0, err
		}
	}
	session := dispatch.NewReplaySession(m.Replayed, store, m.Settings, m.Skip)
	defer session.Close()
	buffer := store.Budget.NewBuffer(memory.Replay)
	defer buffer.Clear()
	resize := func(size int) error { return session.Tx.Reallocate(&buffer, size) }
	return aof.Replay(file, whole, part.Size, resize, func(commands [][][]byte) (int, error) {
		if err := ctx.Err(); err != nil { // one read can hold minutes of work
			return 0, err
		} else if err := session.Tx.Ask(memory.Replay, 0); err != nil {
			return 0, err
		}
		return session.Replay(commands)
	})
}

// ownFile returns the options for a file that this server may have written.
func (m *Manager) ownFile() rdb.Options {
	return rdb.Options{Aux: m.reportSkipped, ColdFile: m.namedColdFile, ThawCold: m.Settings.Get().ColdAfter == 0}
}

// loadRDB leaves out keys that expired before now.
func (m *Manager) loadRDB(store *keyspace.Store, in io.Reader, now int64, options rdb.Options) (consumed int64, err error) {
	tx, all := store.NewLocker(), store.AllShards()
	tx.Mode = keyspace.Replay
	tx.Lock(all)
	defer tx.Unlock()
	loaded := 0
	options.Settings, options.Admit, options.Library = m.Settings.Get(), tx.ReserveUpTo, m.libraryLoader(tx)
	aux, made := options.Aux, tx.Now()
	options.Aux = func(name, value string) {
		if seconds, err := strconv.ParseInt(value, 10, 40); name == auxTime && err == nil {
			made = min(made, 1000*(seconds+1))
		}
		aux(name, value)
	}
	consumed, err = rdb.Read(in, options, func(e rdb.Entry) error {
		if err := m.checkDatabase(e); err != nil {
			return err
		} else if e.Item.Expiry != 0 && e.Item.Expiry < now {
			m.update(func(status *Status) { status.ExpiredKeys++ })
			return nil
		}
		if bits, ok := e.Item.Object.(str.String); ok {
			bits.SetWriteTime(made - 1000*e.Idle)
		}
		if tx.DB = e.DB; !tx.Load(store.Key(e.Key), e.Item) {
			return fmt.Errorf("key %.100q is there twice", e.Key)
		}
		if loaded++; loaded%keysPerLock == 0 || e.Item.Object != nil && e.Item.Object.Size() > memory.SmallAllocation {
			tx.Unlock()
			tx.FreezeFor(memory.Write, 0)
			tx.Lock(all)
		} else if e.Item.Object != nil {
			tx.Settle()
		}
		return tx.Ask(memory.Replay, 0)
	})
	return consumed, err
}

func (m *Manager) reportSkipped(field, value string) {
	if field == rdb.ModuleAux {
		m.Log.Warn("Skipping data that a module keeps outside of keys", "type", value)
	}
}

func (m *Manager) beginLoad(size int64) {
	m.update(func(status *Status) {
		status.LoadStarted, status.LoadBytes, status.LoadedBytes, status.ExpiredKeys = time.Now(), size, 0, 0
	})
}

// withFile opens a file for loading, and puts its path before any error.
func (m *Manager) withFile(ctx context.Context, path string, load func(io.ReaderAt) error) error {
	file, err := m.FS.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := load(m.watch(ctx, path, file)); err != nil {
		if errors.Is(err, memory.ErrFull) || errors.Is(err, command.ErrOOM) {
			err = fmt.Errorf("%w: the data does not fit in this machine's or container's memory", err)
			if names, _ := m.cold.files.List(m.Settings.Get().Dir); len(names) > 0 && m.Settings.Get().ColdAfter == 0 {
				err = fmt.Errorf("%w, %s", err, becauseOfColdBitmaps)
			} else if failure := m.cold.failure.Load(); failure != nil {
				err = fmt.Errorf("%w, and the server %w", err, failure.err)
			}
		}
		return fmt.Errorf("cannot load %s: %w", path, err)
	}
	return nil
}

// A watchedFile reports the progress of a load, and lets it be cancelled.
type watchedFile struct {
	ctx      context.Context
	manager  *Manager
	path     string
	file     io.ReaderAt
	reported time.Time
}

func (m *Manager) watch(ctx context.Context, path string, file io.ReaderAt) *watchedFile {
	return &watchedFile{ctx: ctx, manager: m, path: path, file: file, reported: time.Now()}
}

func (f *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.file.ReadAt(p, offset)
	var percent int64
	f.manager.update(func(status *Status) {
		status.LoadedBytes = min(status.LoadedBytes+int64(n), status.LoadBytes)
		percent = 100 * status.LoadedBytes / max(status.LoadBytes, 1)
	})
	if time.Since(f.reported) >= progressInterval {
		f.reported = time.Now()
		f.manager.Log.Info("Loading", "file", f.path, "percent", percent)
	}
	return n, err
}
