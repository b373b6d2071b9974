package rdb

import (
	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Digest returns a hash of the value of item, as clients see it at the given time. It does not
// depend on how the value is held, and is zero for a collection whose entries have all expired.
func Digest(item table.Item, now int64) uint64 {
	if item.Object == nil {
		return value.Hash(item.Bytes)
	}
	if digest := item.Object.Type().Digest; digest != nil {
		return digest(item.Object, now)
	}
	hash := xxh3.New()
	_ = WritePayload(hash, item) // a hash never fails
	return hash.Sum64()
}
