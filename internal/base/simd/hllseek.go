package simd

import (
	"encoding/binary"
	"math/bits"
)

// HLLSeek returns where the run that holds a register starts, and that run's first register.
// The runs are those of a sparse sketch, which package hll describes, and must cover the register.
func HLLSeek(runs []byte, register int) (offset, first int) { return hllSeek(runs, register) }

func hllSeekPortable(runs []byte, register int) (offset, first int) {
	for offset+8 < len(runs) {
		length, span := hllRunsInWord(runs[offset:])
		if register < first+span {
			break
		}
		offset, first = offset+length, first+span
	}
	for {
		length, span := 1, int(hllShortRuns[runs[offset]].span)
		if span == 0 {
			length, span = 2, int(runs[offset]%64)<<8+int(runs[offset+1])+1
		}
		if register < first+span {
			return offset, first
		}
		offset, first = offset+length, first+span
	}
}

// hllRunsInWord adds up the runs that start in the first eight of nine bytes. It has no branch,
// since runs of one byte and of two alternate unpredictably.
func hllRunsInWord(runs []byte) (length, span int) {
	const ones, even = 0x0101010101010101, 0x00ff00ff00ff00ff
	word, following := binary.LittleEndian.Uint64(runs), binary.LittleEndian.Uint64(runs[1:])

	// These masks select whole bytes. In a streak of bytes tagged 01, every other one starts a
	// two-byte run. Adding one to a streak that starts at an even byte carries all through it.
	tagged := (word >> 6 &^ (word >> 7) & ones) * 0xff
	fromEven := tagged &^ (tagged + tagged&^(tagged<<8)&ones&even)
	wide := tagged & (fromEven ^ ^uint64(even))
	short := ^(wide | wide<<8)

	ranks := (word >> 7 & ones) * 0xfc
	low, high := word&^ranks&short|following&wide, word&wide&(0x3f*ones)
	sums := low&even + low>>8&even + high&even<<8 + high&^even // four, of 16 bits each
	count := 8 - bits.OnesCount64(wide<<8)/8
	return 8 + int(wide>>63), int(sums*0x0001000100010001>>48) + count
}
