package hll

import (
	"encoding/binary"
	"math/bits"

	"github.com/bitloom/bitloom/internal/simd"
)

// A Union gathers sketches, to count their items together or to merge them into
// another. The zero value is empty. It takes 16 KiB, and never allocates.
type Union struct {
	registers simd.HLLRegisters
	dense     bool // one of the sketches was
}

// Add adds the items of s to the union. It only reads s.
func (u *Union) Add(s *Sketch) {
	if s.dense {
		simd.HLLMax(&u.registers, (*packed)(s.body))
		u.dense = true
		return
	}
	// Byte by byte and zeros included, so that the only branch is a rare one.
	var first, second uint
	for _, b := range s.body {
		c := codes[(second<<8|uint(b))%uint(len(codes))]
		u.raise(first, c.rank)
		if b&(rankTag|(maxRankSpan-1)) > rankTag && c.rank > 0 {
			for i := range uint(c.span) {
				u.raise(first+i, c.rank)
			}
		}
		first, second = first+uint(c.span), uint(c.wide)
	}
}

func (u *Union) raise(register uint, rank uint8) {
	r := &u.registers[register%Registers]
	*r = uint8(max(uint(*r), uint(rank)))
}

// Count estimates the number of distinct items in the union. It fails as
// [Sketch.Count] does.
func (u *Union) Count() (int64, error) {
	ranks := simd.HLLHistogram(&u.registers)
	return (*histogram)(ranks[:]).estimate()
}

// Register returns the rank that register i holds.
func (u *Union) Register(i int) int { return int(u.registers[i]) }

// Merge adds the items of u to s, and those of s to u. It turns s dense if any
// sketch in u was, and always drops the cached estimate.
func (s *Sketch) Merge(u *Union) {
	s.cached |= stale
	if !s.dense && !u.dense {
		s.mergeSparse(u)
	}
	u.Add(s)
	if u.dense {
		s.store(u)
		s.tallied = false
	}
}

// mergeSparse raises the registers of s in order, for as long as it stays sparse.
func (s *Sketch) mergeSparse(u *Union) {
	s.summary, s.tallied = nil, false // cheaper to rebuild than to keep up
	var at cursor
	for base := 0; base < Registers; base += 8 {
		for eight := binary.LittleEndian.Uint64(u.registers[base:]); eight != 0; {
			i := bits.TrailingZeros64(eight) / 8
			eight &^= 0xff << (8 * i)
			if at, _ = s.raiseSparse(at, base+i, u.registers[base+i]); s.dense {
				return
			}
		}
	}
}
