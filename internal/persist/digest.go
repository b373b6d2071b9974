package persist

import (
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

// digest returns a hash of all that has not expired by now. It does not depend on the
// order of keys or on how values are held.
func (m *Manager) digest(now int64) (sum uint64) {
	var s *snapshot
	m.Store.WithAllShards(func(tx *keyspace.Tx) { s = m.capture(tx) })
	defer s.Close()
	for _, source := range s.libraries {
		sum += value.Hash([]byte(source))
	}
	for db := range m.Store.Databases {
		s.Drain(db, func(name []byte, item keyspace.Item) bool {
			if item.Expiry == 0 || item.Expiry >= now {
				// Odd factors keep every bit, and an empty collection counts for nothing.
				sum += (value.Hash(name, int64(db), item.Expiry) | 1) * rdb.Digest(item, now)
			}
			return true
		})
	}
	return sum
}
