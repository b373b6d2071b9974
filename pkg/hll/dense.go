package hll

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A dense body packs the registers from the low bit of each byte:
//
//	byte 0    byte 1    byte 2
//	bbaaaaaa  ccccbbbb  ddddddcc  ...
type packed = simd.HLLPacked

const (
	registerBits = 6
	registerMask = 1<<registerBits - 1
)

// IsDense reports whether s has turned dense.
func (s *Sketch) IsDense() bool { return s.dense }

// MakeDense turns s dense, whatever its size. The estimate stays the same.
func (s *Sketch) MakeDense() {
	if s.dense {
		return
	}
	var u Union
	u.Add(s)
	s.store(&u)
}

// store makes s dense, with the registers of u.
func (s *Sketch) store(u *Union) {
	if !s.dense {
		s.body, s.dense = new(packed)[:], true
		if s.summary == nil {
			s.summary = new(summary)
		}
		s.summary.index = nil
	}
	simd.HLLPack((*packed)(s.body), &u.registers)
}

// Prefetch starts loading the memory that adding item will need. Calling it for
// several sketches or items first lets their cache misses overlap.
func (s *Sketch) Prefetch(item []byte) { s.PrefetchHash(HashOf(item)) }

// PrefetchHash is Prefetch for an item's Hash.
func (s *Sketch) PrefetchHash(h Hash) {
	register, _ := h.locate()
	if len(s.body) < indexFrom { // the runs before the register are scanned, and those after it moved
		for at := 0; at < len(s.body); at += simd.CacheLine {
			simd.Prefetch(&s.body[at])
		}
	} else {
		simd.Prefetch(&s.body[register*len(s.body)/Registers]) // runs are spread about evenly too
	}
	if !s.dense && s.summary != nil {
		simd.Prefetch((*byte)(unsafe.Pointer(&s.summary.index)))
	}
}

// raiseDense raises a register to rank and reports whether it was lower.
func (s *Sketch) raiseDense(register int, rank uint8) bool {
	body, bit := (*packed)(s.body), uint(register)*registerBits
	at := min(bit/8, uint(len(body)-2)) // the last register has no byte after it
	pair, shift := binary.LittleEndian.Uint16(body[at:]), (bit-8*at)%16
	old := uint8(pair>>shift) & registerMask
	if rank <= old {
		return false
	}
	binary.LittleEndian.PutUint16(body[at:], pair+uint16(rank-old)<<shift)
	s.raised(old, rank)
	return true
}

// denseRanks counts the registers that hold each six-bit value.
func denseRanks(body *packed) [registerMask + 1]uint16 {
	var registers simd.HLLRegisters
	simd.HLLMax(&registers, body)
	return simd.HLLHistogram(&registers)
}

// validRanks reports whether every register holds a rank that a hash can give.
func validRanks(body *packed) bool {
	ranks := denseRanks(body)
	return slices.Max(ranks[maxRank+1:]) == 0
}
