package bitmap

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func combineModels(op Op, sources []model) (result model) {
	if op == Not {
		sources = sources[:1]
	}
	for _, source := range sources {
		result.grow(len(source))
	}
	for i := range result {
		var first, others, odd, again byte
		all := byte(0xff)
		for j, source := range sources {
			var b byte
			if i < len(source) {
				b = source[i]
			}
			all, odd, again = all&b, odd^b, again|(first|others)&b
			if j == 0 {
				first = b
			} else {
				others |= b
			}
		}
		result[i] = [...]byte{
			And: all, Or: first | others, Xor: odd, Not: ^first,
			Diff: first &^ others, Diff1: others &^ first, AndOr: first & others, One: odd &^ again,
		}[op]
	}
	return result
}

// randomSources returns n sources of mixed forms, with some repeated.
func randomSources(r *rand.Rand, n int, lengths ...int) (bitmaps []*Bitmap, models []model) {
	for i := range n {
		p := randomBytes(r, pick(r, lengths...))
		b := inAnyTier(r, p)
		switch form := r.IntN(8); {
		case form == 0:
			b.Wrap(slices.Clone(p))
		case form == 1 && i > 0:
			b, p = bitmaps[0], models[0]
		}
		bitmaps, models = append(bitmaps, b), append(models, p)
	}
	return bitmaps, models
}

func requireEveryOpAgrees(t *testing.T, bitmaps []*Bitmap, models []model) {
	t.Helper()
	for op := And; op <= One; op++ {
		result := Combine(op, bitmaps...)
		requireSame(t, combineModels(op, models), result)
		require.LessOrEqual(t, result.Size(), CombineSize(op, bitmaps...))

		// Were any memory shared, this would show in a source.
		for offset := 0; offset < 8*result.Len(); offset += chunkBits {
			result.Set(uint32(offset), !result.Get(uint32(offset)))
		}
		result.Release()
	}
	for i, b := range bitmaps {
		requireSame(t, models[i], b)
	}
}

func TestCombineAgreesWithPlainBytes(t *testing.T) {
	for name, run := range map[string]struct {
		lengths []int
		rounds  int
	}{
		"short": {[]int{0, 1, 5, 300, 1000}, 60},
		"mixed": {[]int{0, 3, 1000, chunkBytes, maxFlat, 5*chunkBytes + 1}, 12},
		"long":  {[]int{6 * chunkBytes, 7*chunkBytes - 3}, 12},
	} {
		t.Run(name, func(t *testing.T) {
			for round := range run.rounds {
				r := seeded.Stream(t, round)
				bitmaps, models := randomSources(r, []int{1, 2, 2, 3, 4, 12}[round%6], run.lengths...)
				requireEveryOpAgrees(t, bitmaps, models)
			}
		})
	}
}

func TestCombineAgreesOnShortOverlappingLists(t *testing.T) {
	r := seeded.Rand(t)
	var bitmaps []*Bitmap
	var models []model
	for range 5 {
		p := make(model, 6*chunkBytes)
		for range 150 {
			p.set(r.IntN(6)*chunkBits+r.IntN(8)*chunkBits/8+r.IntN(10), true)
		}
		bitmaps, models = append(bitmaps, FromBytes(p)), append(models, p)
		requireEveryOpAgrees(t, bitmaps, models)
	}
}

func TestCombineAgreesOnManyLongLists(t *testing.T) {
	r := seeded.Rand(t)
	var bitmaps []*Bitmap
	var models []model
	for range 8 {
		p := make(model, 5*chunkBytes)
		for range 5 * maxList * 9 / 10 {
			p.set(r.IntN(5*chunkBits), true)
		}
		bitmaps, models = append(bitmaps, FromBytes(p)), append(models, p)
	}
	requireEveryOpAgrees(t, bitmaps, models)
}

func TestCombineAgreesOnManyPackedChunks(t *testing.T) {
	r := seeded.Rand(t)
	var bitmaps []*Bitmap
	var models []model
	for range 4 {
		p := percentFull(r, maxFlat+1, 12)
		bitmaps, models = append(bitmaps, FromBytes(p)), append(models, p)
		repack(bitmaps[len(bitmaps)-1])
		requireEveryOpAgrees(t, bitmaps, models)
	}
}

func TestALargeJobYieldsAndGivesTheSameAnswer(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	p := randomBytes(seeded.Rand(t), 4*pageBytes+9)
	var yields atomic.Int64
	result := CombineYielding(func() { yields.Add(1) }, Xor, slices.Repeat([]*Bitmap{FromBytes(p)}, 31)...)
	requireSame(t, p, result)
	assert.Positive(t, yields.Load())
}

func TestCombineOfNothingIsEmpty(t *testing.T) {
	assert.Zero(t, Combine(Or).Len())
}

func TestCombineSizeBoundsWhatIsAllocated(t *testing.T) {
	r := seeded.Rand(t)
	sparse := []*Bitmap{scattered(r, 2000, 1<<32), scattered(r, 2000, 1<<32)}
	mixed, _ := randomSources(r, 5, 100, maxFlat, pageBytes)
	many := slices.Repeat([]*Bitmap{FromBytes(randomBytes(r, 100)), scattered(r, 5, pageBits)}, 2000)
	for _, sources := range [][]*Bitmap{sparse, mixed, many} {
		for op := And; op <= One; op++ {
			allocated := heaptest.AllocatedBy(func() { Combine(op, sources...) })
			assert.LessOrEqual(t, allocated, CombineSize(op, sources...), "operator %d", op)
		}
	}
	assert.Less(t, CombineSize(Or, sparse...), MaxLen/16)
}
