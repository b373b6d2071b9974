package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// hllSamples returns registers from all equal to spread over every value.
func hllSamples(rng *rand.Rand) []*HLLRegisters {
	var samples []*HLLRegisters
	for _, r := range []struct{ low, n int }{{0, 1}, {63, 1}, {7, 1}, {0, 2}, {5, 20}, {0, 64}, {0, 64}} {
		registers := new(HLLRegisters)
		for i := range registers {
			registers[i] = byte(r.low + rng.IntN(r.n))
		}
		samples = append(samples, registers)
	}
	return samples
}

func packBitByBit(registers *HLLRegisters) (packed HLLPacked) {
	for bit := range 6 * len(registers) {
		packed[bit/8] |= registers[bit/6] >> (bit % 6) & 1 << (bit % 8)
	}
	return packed
}

func TestHLLMaxKeepsTheLargerOfEachRegister(t *testing.T) {
	samples := hllSamples(seeded.Rand(t))
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for _, a := range samples {
			packed := packBitByBit(a)
			for _, b := range samples {
				got, want := *b, *b
				for i := range want {
					want[i] = max(a[i], b[i])
				}
				HLLMax(&got, &packed)
				require.Equal(t, want[:], got[:])
			}
		}
	})
}

func TestHLLMaxRunsDecodesEachKindOfRun(t *testing.T) {
	runs := []byte{0x80, 0x01, 0xff, 0x40, 0x80, 0x85, 0x41, 0x40, 0x88}
	want := HLLRegisters{0: 1, 3: 32, 32, 32, 32, 136: 2, 2, 459: 3}
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		var got HLLRegisters
		HLLMaxRuns(&got, runs)
		require.Equal(t, want[:], got[:])
	})
}

// The second byte of a long run can look like any run, so streaks of them are the hard case.
func TestHLLSeekFindsEachRunFromAnyEarlierOne(t *testing.T) {
	type run struct{ offset, first, span int }
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		rng := seeded.Rand(t)
		for range 200 {
			var body []byte
			var runs []run
			for first, span := 0, 0; first < len(HLLRegisters{}); first += span {
				offset, most := len(body), []int{4, 4, 64, 128, 128, 256, 2000}[rng.IntN(7)]
				switch span = 1 + rng.IntN(most); {
				case most == 4:
					body = append(body, byte(0x80+4*rng.IntN(32)+span-1))
				case span <= 64:
					body = append(body, byte(span-1))
				default:
					body = append(body, byte(0x40+(span-1)>>8), byte(span-1))
				}
				runs = append(runs, run{offset, first, span})
			}
			for i, want := range runs {
				from := runs[rng.IntN(i+1)]
				for _, register := range []int{want.first, want.first + want.span - 1} {
					offset, first := HLLSeek(body[from.offset:], register-from.first)
					if from.offset+offset != want.offset || from.first+first != want.first {
						require.Fail(t, "wrong run", "from %v to %v in %x", from, want, body)
					}
				}
			}
		}
	})
}

func TestHLLMaxRunsAgreesWithItsTwinOnAnyBytes(t *testing.T) {
	start := hllSamples(seeded.Rand(t))[3]
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		rng := seeded.Rand(t)
		for n := range 1200 {
			// Mostly one byte, so that there are long streaks of each kind of run.
			runs, common := make([]byte, n), []byte{0x00, 0x41, 0x84, 0x8b}[rng.IntN(4)]
			odds := 1 << rng.IntN(8)
			for i := range runs {
				if runs[i] = common; rng.IntN(odds) == 0 {
					runs[i] = byte(rng.Uint32())
				}
			}
			got, want := *start, *start
			HLLMaxRuns(&got, runs)
			hllMaxRunsPortable(&want, runs)
			require.Equal(t, want[:], got[:], "%x", runs)
		}
	})
}

func TestHLLPackStoresSixBitsOfEachRegister(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		var got HLLPacked
		for _, registers := range hllSamples(seeded.Rand(t)) {
			want := packBitByBit(registers)
			HLLPack(&got, registers)
			require.Equal(t, want[:], got[:])
		}
	})
}

func TestHLLHistogramCountsEveryRegister(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		for _, registers := range hllSamples(seeded.Rand(t)) {
			var want [64]uint16
			for _, v := range registers {
				want[v]++
			}
			require.Equal(t, want, HLLHistogram(registers))
		}
	})
}
