// Package rdb reads and writes Redis's snapshot format, and the payloads of DUMP.
// It leaves each value to the codec in its type's descriptor, knows nothing of the
// keyspace, and never looks at a clock.
//
//	file     "REDIS", the version in four digits, records, 0xff, CRC-64 of all before it
//	record   an opcode and its operands, or a type, a key and a value
//	payload  a type, a value, the version in two bytes, CRC-64 of all before it
//
// It reads every encoding of strings, hashes, lists, sets, sorted sets and streams that Redis and
// Valkey have written, except sets with expiring members. Hashes that share a template become
// plain hashes, and Roaring bitmaps become strings. It writes only the plain encodings, in
// the oldest version from Redis 5's on that can hold the data.
//
// Filters and sketches are values of RedisBloom's module types.
// Dictionaries of ids and compact bitmaps have module types that only Bitloom loads.
package rdb

import (
	"encoding/binary"
	"fmt"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/str"
)

var le = binary.LittleEndian

// An Entry is a key and what it holds.
type Entry struct {
	DB   int
	Key  []byte
	Item table.Item
	// Idle is for how many seconds the key had not been written, at least, when the file was made.
	Idle int64
}

const (
	redisMagic  = "REDIS"
	valkeyMagic = "VALKEY"
	headerLen   = 9 // the magic, and the version in decimal
	// compressedMagic starts a file that Valkey has compressed as a whole.
	compressedMagic = "VCS"

	checksumVersion = 5
	baseVersion     = 9  // Redis 5
	roaringVersion  = 16 // between Redis 8.10 and 8.12
	newestVersion   = 17 // Redis 8.12
)

func knownVersion(version int) bool { return version <= newestVersion || codec.IsValkey(version) }

// The opcodes.
const (
	opNoEviction  = 241 + iota // not in Valkey
	opTemplate                 // in Valkey, a command that ran during the snapshot
	opKeyMetadata              // in Valkey, an unfinished import of slots
	opSlotInfo
	opFunction
	opDraftFunction
	opModuleAux
	opIdle
	opFrequency
	opAux
	opResize
	opExpiryMillis
	opExpirySeconds
	opSelect
	opEnd
)

// lastSharedType is the highest number that Redis and Valkey both use for a type that Bitloom holds.
const lastSharedType = 22

// lackedType names a type that Bitloom cannot hold, or returns "". Above 21, Redis and Valkey
// give the same numbers to different types. A payload may have an opcode in its type's place.
func lackedType(kind byte, version int) string {
	switch {
	case kind == str.TypeString, plainForms[kind] != nil && (kind <= lastSharedType || !codec.IsValkey(version)):
		return ""
	case kind == 6:
		return "module value of a Redis 4.0 release candidate"
	case kind <= lastSharedType:
		return ""
	case codec.IsValkey(version) && kind == 23:
		return "path hash"
	case codec.IsValkey(version):
		return fmt.Sprintf("Valkey's type %d", kind)
	case kind == str.TypeRoaring && version < roaringVersion:
		return lackedByRedisNumber[typeRateLimiter] // its number before bitmaps took it
	}
	return lackedByRedisNumber[kind]
}

const typeRateLimiter = 36

var lackedByRedisNumber = map[byte]string{
	28: "array",
	34: "set with expiring members", 35: "set with expiring members",
	typeRateLimiter: "GCRA rate limiter",
	opNoEviction:    "value that BLESS protects from eviction",
	opKeyMetadata:   "value with a module's metadata",
}
