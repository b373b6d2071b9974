package simd

import "encoding/binary"

// HLLRegisters holds the registers of a HyperLogLog, one to a byte.
type HLLRegisters = [1 << 14]byte

// HLLPacked holds the same registers in six bits each, from the low bit of each byte.
type HLLPacked = [len(HLLRegisters{}) * 6 / 8]byte

// HLLMax raises each register of dst, all below 64, to that of src.
func HLLMax(dst *HLLRegisters, src *HLLPacked) { hllMax(dst, src) }

// HLLMaxRuns raises each register of dst to that of a sparse sketch, whose runs
// package hll describes. Registers past the last wrap around.
func HLLMaxRuns(dst *HLLRegisters, runs []byte) { hllMaxRuns(dst, runs) }

// HLLPack stores the registers of src, all below 64, in dst.
func HLLPack(dst *HLLPacked, src *HLLRegisters) { hllPack(dst, src) }

// HLLHistogram returns how many registers, all below 64, hold each value.
func HLLHistogram(src *HLLRegisters) [64]uint16 { return hllHistogram(src) }

func hllMaxPortable(dst *HLLRegisters, src *HLLPacked) {
	const tops = 0x8080808080808080
	for i := range len(dst) / 8 {
		from, to := src[6*i:6*i+6], dst[8*i:8*i+8]
		a := uint64(binary.LittleEndian.Uint32(from)) | uint64(binary.LittleEndian.Uint16(from[4:]))<<32
		a = a&0x0000000000ffffff | a<<8&0x00ffffff00000000
		a = a&0x00000fff00000fff | a<<4&0x0fff00000fff0000
		a = a&0x003f003f003f003f | a<<2&0x3f003f003f003f00
		b := binary.LittleEndian.Uint64(to)
		// A byte's top bit survives the subtraction where a is at least b.
		wins := (a | tops - b) & tops
		binary.LittleEndian.PutUint64(to, b^(a^b)&(wins-wins>>7))
	}
}

// hllShortRuns decodes the runs of one byte: zeros and ranks alternate too
// unpredictably for a branch.
var hllShortRuns = func() (table [256]struct{ span, rank, extra uint32 }) {
	for b := range uint32(64) {
		table[b].span = b + 1
	}
	for b := range uint32(128) {
		run := &table[128+b]
		run.span, run.rank, run.extra = b%4+1, b/4+1, b%4
	}
	return table
}()

func hllMaxRunsPortable(dst *HLLRegisters, runs []byte) {
	raise := func(register, rank uint32) {
		r := &dst[register%uint32(len(dst))]
		*r = byte(max(uint32(*r), rank))
	}
	var first uint32
	for i := 0; i < len(runs); i++ {
		run := &hllShortRuns[runs[i]]
		if run.span == 0 {
			if i++; i < len(runs) {
				first += uint32(runs[i-1]%64)<<8 + uint32(runs[i]) + 1
			}
			continue
		}
		raise(first, run.rank)
		for n := run.extra; n > 0; n-- {
			raise(first+n, run.rank)
		}
		first += run.span
	}
}

func hllPackPortable(dst *HLLPacked, src *HLLRegisters) {
	for i := range len(src) / 8 {
		a, to := binary.LittleEndian.Uint64(src[8*i:]), dst[6*i:6*i+6]
		a = a&0x003f003f003f003f | a&0x3f003f003f003f00>>2
		a = a&0x00000fff00000fff | a&0x0fff00000fff0000>>4
		a = a&0x0000000000ffffff | a&0x00ffffff00000000>>8
		binary.LittleEndian.PutUint32(to, uint32(a))
		binary.LittleEndian.PutUint16(to[4:], uint16(a>>32))
	}
}

func hllHistogramPortable(src *HLLRegisters) (counts [64]uint16) {
	// Neighbours are often equal; separate tables keep their increments from queuing.
	var parts [4][64]uint16
	for i := 0; i < len(src); i += 4 {
		parts[0][src[i]%64]++
		parts[1][src[i+1]%64]++
		parts[2][src[i+2]%64]++
		parts[3][src[i+3]%64]++
	}
	for v := range counts {
		counts[v] = parts[0][v] + parts[1][v] + parts[2][v] + parts[3][v]
	}
	return counts
}
