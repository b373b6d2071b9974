package bloom

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// holding returns a filter with the items from first up to end.
func holding(t *testing.T, first, end, capacity int, rate float64, options ...Option) *Filter {
	t.Helper()
	return fill(t, mustNew(t, capacity, rate, options...), first, end)
}

func TestAMergeHasTheBitsOfAllTheItemsAndAboutTheirNumber(t *testing.T) {
	const capacity = 100_000
	f, all := holding(t, 0, 30_000, capacity, 0.01), holding(t, 0, 70_000, capacity, 0.01)
	before, source := f.Clone(), holding(t, 10_000, 50_000, capacity, 0.01)
	wantBefore, wantSource := pagedtest.Dump(before), pagedtest.Dump(source)
	require.NoError(t, f.Merge(source, f, holding(t, 45_000, 70_000, capacity, 0.01), source))
	assert.Equal(t, all.Chunk(0, 1<<20), f.Chunk(0, 1<<20))
	assert.InEpsilon(t, 70_000, f.Len(), 0.005)
	assert.Equal(t, wantBefore, pagedtest.Dump(before))
	assert.Equal(t, wantSource, pagedtest.Dump(source))

	merged := pagedtest.Dump(f)
	require.NoError(t, f.Merge(source, before))
	assert.Equal(t, merged, pagedtest.Dump(f), "merging again changes nothing")
}

func TestFiltersThatGrewUnequallyMergeAndGoOnGrowing(t *testing.T) {
	for _, ends := range [][2]int{{10, 3000}, {2990, 3000}, {1500, 3000}, {0, 50}} {
		f := holding(t, 0, ends[0], 100, 0.001)
		require.NoError(t, f.Merge(holding(t, ends[0], ends[1], 100, 0.001)))
		fill(t, f, ends[1], 9000)
		assert.Equal(t, 9000, pagedtest.Hits(pagedtest.CheckReload(t, f, LoadHeader), 0, 9000), ends)
	}
}

func TestAMergeThatSetsEveryBitCountsEveryItem(t *testing.T) {
	f, sum := holding(t, 0, 0, 4, 0.1, NonScaling()), 0
	var sources []*Filter
	for i := range 200 {
		sources = append(sources, holding(t, 4*i, 4*i+4, 4, 0.1, NonScaling()))
		sum += sources[i].Len()
	}
	require.NoError(t, f.Merge(sources...))
	assert.Equal(t, sum, f.Len())
	assert.InDelta(t, 1, f.FalsePositiveRate(), 0)
}

func TestARefusedMergeSaysWhyAndChangesNothing(t *testing.T) {
	f, grown := holding(t, 0, 50, 100, 0.01), holding(t, 50, 1000, 100, 0.01)
	before := pagedtest.Dump(f)
	altered := func(alter func(*LinkRecord)) *Filter {
		layout := grown.Layout()
		alter(&layout.Links[2])
		g, err := LoadLayout(layout, nil)
		require.NoError(t, err)
		return g
	}
	for difference, other := range map[string]*Filter{
		"capacity 200, not 100":     holding(t, 0, 0, 200, 0.01),
		"error rate 0.02, not 0.01": holding(t, 0, 0, 100, 0.02),
		"expansion 4, not 2":        holding(t, 0, 0, 100, 0.01, Expansion(4)),
		"expansion 0, not 2":        holding(t, 0, 0, 100, 0.01, NonScaling()),
		"bit count 64, not 5568":    altered(func(l *LinkRecord) { l.Bits, l.Bytes = 64, 8 }),
		"hash count 1, not 10":      altered(func(l *LinkRecord) { l.Hashes, l.BitsPerItem = 1, 1 }),
	} {
		require.EqualError(t, f.Merge(nil, grown, other), "bloom: source 1 has "+difference)
	}
	growth, err := f.MergeSize(grown)
	require.NoError(t, err)
	assert.Equal(t, grown.Size()-f.Size(), growth)
	assert.Equal(t, before, pagedtest.Dump(f))
}

func TestTheEstimatedRateIsTheMeasuredOne(t *testing.T) {
	const strangers = 150_000
	overfull := holding(t, 0, 10_000, 10_000, 0.01)
	require.NoError(t, overfull.Merge(holding(t, 10_000, 20_000, 10_000, 0.01)))
	assert.Greater(t, overfull.FalsePositiveRate(), 0.05)
	for name, f := range map[string]*Filter{
		"half full": holding(t, 0, 5000, 10_000, 0.2), "full": holding(t, 0, 10_000, 10_000, 0.02, NonScaling()),
		"grown": holding(t, 0, 30_000, 1000, 0.05), "overfull": overfull,
	} {
		measured := float64(pagedtest.Hits(f, 1e6, 1e6+strangers)) / strangers
		assert.InEpsilon(t, measured, f.FalsePositiveRate(), 0.1, name)
	}
	assert.Zero(t, holding(t, 0, 0, 1<<30, 0.01).FalsePositiveRate())
}

func TestASampleShowsTheFillOfALink(t *testing.T) {
	f := holding(t, 0, 100_000, 200_000, 0.01)
	all := f.Chunk(0, 1<<30)
	assert.InEpsilon(t, float64(simd.PopCount(all))/float64(len(all)), f.newest().array.Share(10, simd.PopCount), 0.02)
}
