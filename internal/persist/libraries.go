package persist

import (
	"bytes"
	"fmt"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// libraryLoader returns the function that adds a file's libraries to tx's store.
func (m *Manager) libraryLoader(tx *keyspace.Locker) func(source []byte) error {
	return func(source []byte) error {
		compiled, err := m.CompileLibrary(source)
		if err == nil {
			err = tx.LoadLibrary(compiled)
		}
		if tx.Settle(); err != nil {
			firstLine, _, _ := bytes.Cut(source, []byte("\n"))
			return fmt.Errorf("function library %.100q: %w", firstLine, err)
		}
		return nil
	}
}

// LeaveOut takes the keys or the libraries out of the copy.
func (c Copy) LeaveOut(keys, libraries bool) {
	if keys {
		c.Close()
		clear(c.counts)
	}
	if libraries {
		c.libraries = nil
	}
}
