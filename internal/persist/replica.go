package persist

import (
	"io"
	"sync"

	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Stage reads a primary's snapshot into a store of its own, which the caller must pass to
// Install or to Discard, even after an error. It returns the snapshot's length.
func (m *Manager) Stage(in io.Reader, aux func(name, value string)) (staged *keyspace.Store, length int64, err error) {
	staged = m.Store.Staging()
	length, err = m.loadRDB(staged, in, 0, rdb.Options{Aux: func(name, value string) { // keys expire when the primary says so
		m.reportSkipped(name, value)
		aux(name, value)
	}})
	return staged, length, err
}

// Discard gives back the memory of a store.
func Discard(store *keyspace.Store) {
	store.WithAllShards(func(tx *keyspace.Tx) {
		tx.Databases().Flush(0, store.Databases)
		tx.Databases().ClearLibraries()
	})
}

// Install replaces all the data by staged. The files follow in the background, and go from
// the old data to the new in one step; the channel is closed when they have, or have failed to.
func (m *Manager) Install(staged *keyspace.Store) (saved <-chan struct{}) {
	m.interruptJob()
	m.stopLog() // no later write may follow the old data there
	m.keepDeposed()
	m.Store.WithAllShards(func(tx *keyspace.Tx) { tx.Databases().Replace(staged) })
	m.loading.Store(false)
	done, captured := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer m.job.Unlock()
		m.replaceFiles(sync.OnceFunc(func() { close(captured) }))
	}()
	<-captured // or a write that fails half way would leave no log to go back to
	return done
}

func (m *Manager) replaceFiles(captured func()) {
	defer captured()
	s := m.Settings.Get()
	d, _ := m.readDump()
	saves := d != nil || len(s.SavePoints) > 0
	switch {
	case m.closed:
	case s.AppendOnly():
		_ = m.startLogAndTell(captured) // the scheduler tries again
		m.update(func(status *Status) { status.Save.Scheduled = saves })
	case saves:
		captured()
		_ = m.saveNow()
	}
}

// Sync reports whether every write so far is in the log and on the disk, having tried to make it so.
func (m *Manager) Sync() bool {
	running := m.running.Load()
	return running != nil && running.Listed() && running.journal.Flush() == nil && running.Sync() == nil
}

// A Copy is the keyspace at one instant, to be sent to a replica. It must be closed.
type Copy struct{ *snapshot }

// Copy needs every shard.
func (m *Manager) Copy(tx *keyspace.Tx) Copy { return Copy{m.capture(tx)} }

// Survey says what format and features the data needs. It comes before Encode.
func (c Copy) Survey() *rdb.Survey { return c.survey() }

// Encode writes the copy as an RDB file, once.
func (c Copy) Encode(out io.Writer, format codec.Format, aux map[string]string) error {
	return c.encode(out, format, aux)
}
