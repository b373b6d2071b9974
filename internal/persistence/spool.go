package persistence

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/rdb"
)

// keyOverhead is about what a table adds to a key and its value.
const keyOverhead = 12

// IsTooLarge reports whether a load has failed for lack of memory.
func IsTooLarge(err error) bool { return errors.Is(err, errTooLarge) || errors.Is(err, memory.ErrFull) }

// StageOnDisk is Stage for a snapshot that does not fit beside the data. The data stays until the
// snapshot is in a file, has been checked, and its length has passed whole. Then dropping is called,
// and clients are told LOADING until Install, since there is nothing to serve. If it still does
// not fit, that lasts until another copy or a restart, and the files keep the old data.
func (m *Manager) StageOnDisk(ctx context.Context, in io.Reader, whole func(length int64) error,
	aux func(name, value string), dropping func(),
) (staged *keyspace.Store, err error) {
	path := m.dumpPath() + ".incoming-" + rand.Text() // servers without files may share the directory
	out, err := m.FS.Append(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = out.Close() }()
	file, err := m.FS.Open(path)
	_ = m.FS.Remove(path) // at once, so that a crash leaves nothing behind
	if err != nil {
		return nil, err
	}
	defer file.Close()
	length, err := m.check(io.TeeReader(in, out))
	if err == nil {
		err = errors.Join(whole(length), out.Sync()) // some file systems say only now that they are full
	}
	if err != nil {
		return nil, err
	}
	dropping()
	m.interruptJob()
	defer m.job.Unlock() // so that the files keep the old data meanwhile
	m.beginLoad(length)
	m.loading.Store(true)
	m.stopLog()
	Discard(m.Store)
	staged, _, err = m.Stage(io.NewSectionReader(m.watch(context.WithoutCancel(ctx), path, file), 0, length), aux)
	return staged, err
}

// check reads a snapshot and keeps nothing. It fails about where a load into an empty server would.
func (m *Manager) check(in io.Reader) (length int64, err error) {
	budget := m.Store.Budget
	admit := func(bytes int) error {
		if int64(bytes) > budget.Machine()-budget.Used() {
			return errTooLarge
		}
		return budget.Afford(int64(bytes))
	}
	var needed int
	return rdb.Read(in, rdb.Options{Settings: m.Settings.Get(), Admit: admit}, func(e rdb.Entry) error {
		if needed += keyOverhead + len(e.Key) + len(e.Item.Bytes); e.Item.Object != nil {
			needed += e.Item.Object.Size()
		}
		if !budget.CanBorrow(int64(needed) - budget.Data()) {
			return errTooLarge
		}
		return m.checkDatabase(e)
	})
}

func (m *Manager) checkDatabase(e rdb.Entry) error {
	if e.DB >= m.Store.Databases {
		return fmt.Errorf("key %.100q is in database %d, but databases is %d", e.Key, e.DB, m.Store.Databases)
	}
	return nil
}
