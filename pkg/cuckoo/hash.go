package cuckoo

import "github.com/bitloom/bitloom/internal/base/murmur2"

// A Hash is all that a filter needs to know of an item. It suits any filter.
type Hash struct {
	bucket      uint64 // each table takes as many low bits as it needs
	fingerprint byte   // never empty
}

// HashOf returns the hash of an item.
func HashOf(item []byte) Hash { return HashOfWord(murmur2.Sum64(item, 0)) }

// Word returns h as a plain number, from which [HashOfWord] makes it again.
func (h Hash) Word() uint64 { return h.bucket }

// HashOfWord is the inverse of [Hash.Word].
func HashOfWord(word uint64) Hash { return Hash{bucket: word, fingerprint: byte(word%255 + 1)} }

// other returns the same fingerprint in its other bucket. It is its own inverse.
func (h Hash) other() Hash {
	h.bucket ^= uint64(h.fingerprint) * 0x5bd1e995
	return h
}
