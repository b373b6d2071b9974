package rdb

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/str"
)

// redis7Version is the newest version that Redis 7.0 reads.
const redis7Version = 10

// Demands say what a server must have, beyond Redis 7.0, to restore a payload.
type Demands struct {
	// Newer is a later version of the format or a compact bitmap, which WritePayload avoids.
	Newer                    bool
	FieldExpiry, Bloom, Dict bool
}

// DemandsOf looks only at the ends of a payload, which may be malformed.
func DemandsOf(payload []byte) (demands Demands) {
	end := len(payload) - versionLen - checksumLen
	if end < 1 {
		return demands
	}
	d := new(codec.Decoder)
	d.FromBytes(payload[:end])
	switch d.Byte() {
	case collection.TypeDraftTimedHash, collection.TypeDraftTimedListpack, collection.TypeTimedHash, collection.TypeTimedListpack:
		demands.FieldExpiry = true
	case codec.TypeModule:
		id := d.Number()
		demands = Demands{Newer: id == str.CompactID, Dict: id == iddict.DictID, Bloom: id != str.CompactID && id != iddict.DictID}
	}
	demands.Newer = demands.Newer || le.Uint16(payload[end:]) > redis7Version
	return demands
}
