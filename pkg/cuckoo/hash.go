package cuckoo

import "github.com/bitloom/bitloom/internal/base/murmur2"

// A Hash is all that a filter needs to know of an item. It suits any filter.
type Hash struct {
	bucket      uint64 // each table takes as many low bits as it needs
	fingerprint byte   // never empty
}

// HashOf returns the hash of an item.
func HashOf(item []byte) Hash { return hashOfSum(murmur2.Sum64(item, 0)) }

func hashOfSum(sum uint64) Hash { return Hash{bucket: sum, fingerprint: byte(sum%255 + 1)} }

// other returns the same fingerprint in its other bucket. It is its own inverse.
func (h Hash) other() Hash {
	h.bucket ^= uint64(h.fingerprint) * 0x5bd1e995
	return h
}
