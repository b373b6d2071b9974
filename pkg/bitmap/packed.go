package bitmap

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A packed is a block without the bytes that are zero. It is never changed.
//
//	1,024 bytes   flags: a bit for each byte of the block, set if that is not zero
//	   32 bytes   for each section of 512 bytes, the number of values before it
//	              the values: the bytes that are not zero
//
// Its capacity has simd.ExpandSlack bytes more, which the kernel may read.
type packed []byte

const (
	sectionBytes = 512
	flagBytes    = chunkBytes / 8
	valuesAt     = flagBytes + 2*chunkBytes/sectionBytes

	// maxPackedLen leaves dense what packing would shrink by less than an eighth.
	maxPackedLen = chunkBytes - chunkBytes/8
	// maxPackedCount is about how many scattered bits fill that. A fuller chunk is not tried.
	maxPackedCount = chunkBits / 6
	// packingRoom is what pack needs to work in.
	packingRoom = valuesAt + chunkBytes + simd.ExpandSlack
)

// pack builds the packed form of b at the start of room.
func pack(room []byte, b *block) packed {
	n := 0
	for at := 0; at < chunkBytes; at += sectionBytes {
		binary.LittleEndian.PutUint16(room[flagBytes+2*at/sectionBytes:], uint16(n))
		n += simd.Compress(room[at/8:][:sectionBytes/8], room[valuesAt+n:], b[at:][:sectionBytes])
	}
	return room[:valuesAt+n]
}

func packedChunk(p packed, count int32) chunk {
	return chunk{data: unsafe.Pointer(&p[0]), count: count, room: uint16(len(p)), kind: packedKind}
}

// valuesFrom returns the values from the section of byte at on.
func (p packed) valuesFrom(at int) []byte {
	return p[valuesAt+int(binary.LittleEndian.Uint16(p[flagBytes+at/sectionBytes*2:])) : cap(p)]
}

func (p packed) has(offset uint16) bool {
	at := int(offset / 8)
	flags := func(at int) uint64 { return binary.LittleEndian.Uint64(p[at/64*8:]) }
	upTo := flags(at) << (63 - at%64)
	if upTo>>63 == 0 {
		return false
	}
	rank := bits.OnesCount64(upTo) - 1
	for before := at - at%sectionBytes; before < at-at%64; before += 64 {
		rank += bits.OnesCount64(flags(before))
	}
	return p.valuesFrom(at)[rank]&bitMask(offset) != 0
}

// read fills dst with the bytes from at on.
func (p packed) read(dst []byte, at int) {
	for len(dst) > 0 {
		skip, n := at%sectionBytes, len(dst)-len(dst)%sectionBytes
		if skip == 0 && n > 0 {
			p.expand(dst[:n], at)
		} else {
			var section [sectionBytes]byte
			p.expand(section[:], at-skip)
			n = copy(dst, section[skip:])
		}
		dst, at = dst[n:], at+n
	}
}

// expand is read for whole sections.
func (p packed) expand(dst []byte, at int) { simd.Expand(dst, p[at/8:][:len(dst)/8], p.valuesFrom(at)) }

// addTo sets the bits of p in b.
func (p packed) addTo(b *block) { simd.ExpandOr(b[:], p[:flagBytes], p.valuesFrom(0)) }
