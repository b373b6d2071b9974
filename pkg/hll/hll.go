// Package hll implements HyperLogLog, which estimates how many distinct items it
// has seen, with a standard error of 0.81 %, in at most about 12 KiB.
//
// An item's hash picks one of 16,384 registers and gives a rank, which is r with
// probability 2⁻ʳ. Each register keeps the highest rank that it has seen, and the
// estimate follows from how many registers hold each rank. So a [Union] of
// sketches, the maximum register by register, is exactly the sketch of all their items.
//
// A sketch starts sparse, as runs of equal registers that cost two or three bytes
// an item. When those outgrow the sparse limit it turns dense, six bits a register,
// for good. All but the smallest sketches also keep their histogram of ranks up to
// date, so counting does not read the registers, and long sparse ones keep an index
// into their runs, so adding does not scan them.
//
// The hash, the estimates and the serialized form are those of Redis: the same
// operations give the same bytes.
//
// A Sketch is not safe for concurrent use if any goroutine changes it. Note that
// [Sketch.Count] does, because it caches its result.
package hll

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/murmur2"
)

const (
	// Registers is the number of registers in every sketch.
	Registers = 1 << precision

	// StandardError is the relative standard error of an estimate: 1.04/√Registers.
	StandardError = 1.04 / (1 << (precision / 2))

	// DefaultSparseLimit is the sparse limit of a new or parsed sketch.
	DefaultSparseLimit = 3000
)

const (
	precision = 14                 // hash bits that pick the register
	maxRank   = 64 - precision + 1 // the rank of a hash whose other bits are all zero
	hashSeed  = 0xadc83b19
	stale     = 1 << 63 // marks a cached estimate as out of date
)

// ErrUnusable reports a sketch that is a zero value. A method that returns no error
// panics with it.
var ErrUnusable = errors.New("hll: sketch was not made by New")

// A Sketch estimates the number of distinct items added to it. Make one with [New],
// [Parse] or [Sketch.UnmarshalBinary].
type Sketch struct {
	body        []byte   // runs if sparse, packed registers if dense
	summary     *summary // nil while the body is short
	cached      uint64   // the last estimate, and the stale bit
	sparseLimit uint16
	reserved    [3]byte // unused header bytes, kept as they were parsed
	dense       bool
	tallied     bool // summary.ranks is up to date
}

// A summary holds what spares a sketch from reading its whole body.
type summary struct {
	ranks histogram
	index index // nil if dense
}

// New returns an empty sketch.
func New() *Sketch {
	return &Sketch{body: appendRun(nil, 0, Registers), cached: stale, sparseLimit: DefaultSparseLimit}
}

// SetSparseLimit sets the [Sketch.Len] that a sparse sketch may grow to. It takes
// effect when the sketch next grows.
func (s *Sketch) SetSparseLimit(bytes int) {
	s.sparseLimit = uint16(min(max(bytes, 0), math.MaxUint16)) // no sketch is that long
}

// Add adds an item and reports whether that changed the sketch.
func (s *Sketch) Add(item []byte) bool { return s.AddHash(HashOf(item)) }

// A Hash stands for an item, so that prefetching and adding it need hash it only once.
type Hash uint64

// HashOf returns the Hash of an item.
func HashOf(item []byte) Hash { return Hash(murmur2.Sum64(item, hashSeed)) }

// AddHash is Add for an item's Hash.
func (s *Sketch) AddHash(h Hash) bool {
	register, rank := h.locate()
	if s.dense {
		return s.raiseDense(register, rank)
	}
	s.mustBeUsable()
	return s.addSparse(register, rank)
}

func (s *Sketch) mustBeUsable() {
	if len(s.body) == 0 {
		panic(ErrUnusable)
	}
}

// locate returns the register that an item falls in, and its rank there.
func (h Hash) locate() (register int, rank uint8) {
	return int(h % Registers), uint8(bits.TrailingZeros64(uint64(h)>>precision|1<<(maxRank-1)) + 1)
}

// raised records that a register went from one rank to another.
func (s *Sketch) raised(from, to uint8) {
	s.cached |= stale
	if s.tallied {
		s.summary.ranks[from]--
		s.summary.ranks[to]++
	}
}

// Clone returns an independent copy of s.
func (s *Sketch) Clone() *Sketch {
	clone := *s
	clone.body = slices.Clone(s.body)
	if s.summary != nil {
		clone.summary = &summary{s.summary.ranks, slices.Clone(s.summary.index)}
	}
	return &clone
}

// Size returns the bytes of memory that s holds.
func (s *Sketch) Size() int {
	size := int(unsafe.Sizeof(*s)) + cap(s.body)
	if s.summary != nil {
		size += int(unsafe.Sizeof(*s.summary)) + cap(s.summary.index)*int(unsafe.Sizeof(mark{}))
	}
	return size
}
