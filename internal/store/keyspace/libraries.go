package keyspace

import "github.com/bitloom/bitloom/internal/store/library"

// Libraries returns the libraries of functions. They change only under every shard.
func (s *Store) Libraries() *library.Set { return &s.libraries }

// ChangeLibraries counts what change does as data, and journals the command unless change fails.
func (d Databases) ChangeLibraries(change func(*library.Set) error) error {
	tx, set := d.tx, d.tx.store.Libraries()
	before := set.Stats().Bytes
	if err := change(set); err != nil {
		return err
	}
	tx.grown += set.Stats().Bytes - before
	tx.changed = true
	tx.pending.Changes++
	return nil
}

// ClearLibraries deletes them all.
func (d Databases) ClearLibraries() {
	_ = d.ChangeLibraries(func(set *library.Set) error { set.Clear(); return nil })
}

// LoadLibrary stores a library from a file, with no journal entry.
func (l *Locker) LoadLibrary(loaded *library.Library) error {
	defer l.End(nil)
	l.Journal()
	return l.Databases().ChangeLibraries(func(set *library.Set) error { return set.Add([]*library.Library{loaded}, false) })
}
