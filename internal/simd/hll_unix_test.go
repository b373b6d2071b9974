//go:build unix

package simd

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// hllFenced returns n bytes that start, or else end, at a page that faults when touched.
func hllFenced(t *testing.T, n int, atStart bool) []byte {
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
			registers := (*HLLRegisters)(hllFenced(t, len(HLLRegisters{}), atStart))
			packed := (*HLLPacked)(hllFenced(t, len(HLLPacked{}), atStart))
			registers[0], registers[len(registers)-1] = 63, 63
			HLLPack(packed, registers)
			clear(registers[:])
			HLLMax(registers, packed)
			for _, n := range []int{0, 1, 31, 32, 33} {
				HLLMaxRuns(registers, hllFenced(t, n, atStart))
			}
			require.Equal(t, [64]uint16{0: uint16(len(registers) - 2), 63: 2}, HLLHistogram(registers))
		}
	})
}
