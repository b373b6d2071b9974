package persist

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// digest returns a hash of all that has not expired by now. It does not depend on the
// order of keys or on how values are held.
func (m *Manager) digest(now int64) (sum uint64) {
	var s *snapshot
	m.Store.WithAllShards(func(tx *keyspace.Tx) { s = m.capture(tx) })
	defer s.Close()
	hash := xxh3.New()
	for db := range m.Store.Databases {
		s.Drain(db, func(name []byte, item keyspace.Item) bool {
			if item.Expiry == 0 || item.Expiry >= now {
				// Odd factors keep every bit, and an empty collection counts for nothing.
				sum += (hashOf(name, int64(db), item.Expiry) | 1) * hashOfValue(hash, item, now)
			}
			return true
		})
	}
	return sum
}

func hashOf(text []byte, numbers ...int64) uint64 {
	sum := xxh3.Hash(text)
	for _, n := range numbers {
		var number [8]byte
		binary.LittleEndian.PutUint64(number[:], uint64(n))
		sum = xxh3.HashSeed(number[:], sum)
	}
	return sum
}

func hashOfValue(hash *xxh3.Hasher, item keyspace.Item, now int64) (sum uint64) {
	if c, ok := collection.Open(item.Object); ok {
		var digits collection.Digits
		for e := range c.All {
			if !e.Expired(now) {
				sum += hashOf(e.Name.Bytes(&digits), int64(xxh3.Hash(e.Value)), e.Expiry, int64(c.Kind()))
			}
		}
		return sum
	}
	hash.Reset()
	switch object := item.Object.(type) { // a hash never fails
	case nil:
		_, _ = hash.Write(item.Bytes)
	case *zset.Set:
		return hashOfZset(object)
	case str.HLL:
		_, _ = hash.Write(object.AppendBytes(nil))
	case str.String:
		_ = object.WriteRange(hash, 0, object.Len())
	case *str.Lazy:
		_ = object.Force().WriteRange(hash, 0, object.Force().Len())
	default: // a filter has one form
		_ = rdb.WritePayload(hash, item)
	}
	return hash.Sum64()
}

// hashOfZset ignores the sign of a zero, which only a large set keeps.
func hashOfZset(s *zset.Set) (sum uint64) {
	for e := range s.All {
		if e.Score == 0 {
			e.Score = 0
		}
		sum += hashOf(e.Member, int64(math.Float64bits(e.Score)))
	}
	return sum
}
