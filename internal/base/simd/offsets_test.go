//go:build unix

package simd

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestAppendOffsetsListsEverySetBitWhateverRoomThereIs(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for round := range 300 {
			p := fenced(t, r.IntN(2<<r.IntN(13)+1), round%2 == 0)
			for range 64 * len(p) >> r.IntN(14) {
				p[r.IntN(len(p))] |= 1 << r.IntN(8)
			}
			base, want := r.IntN(1<<16-8*len(p)+1), []uint16{0}
			for offset := range 8 * len(p) {
				if p[offset/8]&(0x80>>(offset%8)) != 0 {
					want = append(want, uint16(base+offset))
				}
			}
			for _, room := range []int{1 + r.IntN(len(want)), len(want), len(want) + 100} {
				list := unsafe.Slice((*uint16)(unsafe.Pointer(&fenced(t, 2*room, false)[0])), room)
				require.Equal(t, want, AppendOffsets(list[:1], p, base), "round %d, room for %d", round, room)
			}
		}
	})
}
