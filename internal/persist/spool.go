package persist

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// keyOverhead is about what a table adds to a key and its value.
const keyOverhead = 12

// A Transfer is a primary's snapshot on its way.
type Transfer interface {
	io.Reader
	// Finish takes what follows a snapshot that has been read, and has the given length.
	Finish(length int64) error
	// Rest copies all that has not been read yet, and returns the length of the whole snapshot.
	Rest(out io.Writer) (length int64, err error)
}

var errNoRoomToCheck = errors.New("a value does not fit beside the old data")

// StageOnDisk is Stage for a snapshot that does not fit beside the data. The data stays until the
// snapshot is in a file, and has been checked as far as there is room to. Then dropping is called,
// and clients are told LOADING until Install, since there is nothing to serve. If it still does
// not fit, that lasts until another copy or a restart, and the files keep the old data.
func (m *Manager) StageOnDisk(ctx context.Context, in Transfer, aux func(name, value string), dropping func()) (staged *keyspace.Store, err error) {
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
	if errors.Is(err, errNoRoomToCheck) {
		length, err = in.Rest(out)
	} else if err == nil {
		err = in.Finish(length)
	}
	if err == nil {
		err = out.Sync() // some file systems say only now that they are full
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
	var needed, building int
	fits := func(size int) bool { return int64(size) <= budget.Room(memory.Replay)+budget.Data() }
	admit := func(total int) error {
		more := int64(total - building)
		switch building = total; {
		case !fits(needed + total):
			return memory.ErrFull
		case budget.Ask(memory.Replay, more) != nil || int64(total) > budget.Room(memory.Replay):
			return errNoRoomToCheck
		}
		return nil
	}
	return rdb.Read(in, rdb.Options{Settings: m.Settings.Get(), Admit: admit}, func(e rdb.Entry) error {
		if needed += keyOverhead + len(e.Key) + len(e.Item.Bytes); e.Item.Object != nil {
			needed += m.Store.LeastSize(e.Item.Object)
		}
		if building = 0; !fits(needed) {
			return memory.ErrFull
		}
		return m.checkDatabase(e)
	})
}

func (m *Manager) checkDatabase(e rdb.Entry) error {
	if e.DB > 0 && m.Settings.Get().ClusterEnabled {
		return fmt.Errorf("key %.100q is in database %d, but cluster mode has only database 0", e.Key, e.DB)
	} else if e.DB >= m.Store.Databases {
		return fmt.Errorf("key %.100q is in database %d, but databases is %d", e.Key, e.DB, m.Store.Databases)
	}
	return nil
}
