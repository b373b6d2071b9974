package persist

import (
	"fmt"

	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// digest returns a hash of all that has not expired by now. It does not depend on the
// order of keys or on how values are held.
func (m *Manager) digest(now int64) (sum uint64, err error) {
	var s *snapshot
	m.Store.WithAllShards(func(tx *keyspace.Tx) { s = m.capture(tx) })
	defer s.Close()
	for _, source := range s.libraries {
		sum += value.Hash([]byte(source))
	}
	for db := range m.Store.Databases {
		s.Drain(db, func(name []byte, item keyspace.Item) bool {
			if item.Expiry != 0 && item.Expiry < now {
				return true
			}
			// Odd factors keep every bit, and an empty collection counts for nothing.
			err = bitmap.Try(func() { sum += (value.Hash(name, int64(db), item.Expiry) | 1) * rdb.Digest(item, now) })
			if err != nil {
				err = fmt.Errorf("cannot read key %.100q: %w", name, err)
			}
			return err == nil
		})
		if err != nil {
			return 0, err
		}
	}
	return sum, nil
}
