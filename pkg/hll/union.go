package hll

import (
	"encoding/binary"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/simd"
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
	} else {
		simd.HLLMaxRuns(&u.registers, s.body)
	}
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
	s.mustBeUsable()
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
