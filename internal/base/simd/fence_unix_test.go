//go:build unix

package simd

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// fenced returns n bytes that start, or else end, at a page that faults when touched.
func fenced(t *testing.T, n int, atStart bool) []byte {
	t.Helper()
	page := os.Getpagesize()
	open := max(1, (n+page-1)/page) * page
	all, err := unix.Mmap(-1, 0, open+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(all)) })
	inner := all[page : page+open]
	require.NoError(t, unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	if atStart {
		return inner[:n]
	}
	return inner[open-n:]
}

func TestHLLKernelsStayInsideTheirArrays(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for _, atStart := range []bool{true, false} {
			registers := (*HLLRegisters)(fenced(t, len(HLLRegisters{}), atStart))
			packed := (*HLLPacked)(fenced(t, len(HLLPacked{}), atStart))
			registers[0], registers[len(registers)-1] = 63, 63
			HLLPack(packed, registers)
			clear(registers[:])
			HLLMax(registers, packed)
			for _, n := range []int{0, 1, 31, 32, 33} {
				HLLMaxRuns(registers, fenced(t, n, atStart))
			}
			for _, n := range []int{1, 9, 32, 33} {
				offset, _ := HLLSeek(fenced(t, n, atStart), n-1)
				require.Equal(t, n-1, offset)
			}
			require.Equal(t, [64]uint16{0: uint16(len(registers) - 2), 63: 2}, HLLHistogram(registers))
		}
	})
}

func TestBitKernelsStayInsideTheirStrings(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for _, atStart := range []bool{true, false} {
			for _, n := range bitKernelLengths {
				dst, first, second := fenced(t, n, atStart), fenced(t, n, atStart), fenced(t, n, atStart)
				for i := range n {
					first[i], second[i] = 0x0f, 0x3e
				}
				for op, perByte := range map[BoolOp]int{And: 3, Or: 6, Xor: 3, AndNot: 1, ExactlyOne: 3} {
					require.Equal(t, perByte*n, Boolean(op, dst, first, second), "operator %d, %d bytes", op, n)
					require.Equal(t, perByte*n, PopCount(dst), "operator %d, %d bytes", op, n)
				}
			}
		}
	})
}

func TestMurmur64StaysOnThePagesOfItsItems(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for _, atStart := range []bool{true, false} {
			var items [][]byte
			for n := range 40 {
				item := fenced(t, n, atStart)
				copy(item, "forty bytes, none of which is a zero one")
				items = append(items, item)
			}
			requireSameSums(t, seeded.Rand(t), items)
		}
	})
}

func TestPrefetchingReadsOnlyTheListOfAddresses(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for _, atStart := range []bool{true, false} {
		for n := range 3 {
			list := unsafe.SliceData(fenced(t, n*int(unsafe.Sizeof(new(byte))), atStart))
			nils := unsafe.Slice((**byte)(unsafe.Pointer(list)), n)
			require.NotPanics(t, func() { PrefetchAll(nils) })
		}
	}
	require.NotPanics(t, func() { Prefetch(nil) })
}
