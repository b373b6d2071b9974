package ids

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

var most = flag.Int("ids", 140_000, "how many short ids the test of their cost assigns")

func ignore(int, uint32) {}

// numbered returns distinct ids of one length, at least four.
func numbered(first, count, length int) [][]byte {
	text := make([]byte, count*length)
	for i := range count {
		le.PutUint32(text[i*length:], uint32(first+i))
	}
	return slices.Collect(slices.Chunk(text, length))
}

func filled(tb testing.TB, ids [][]byte) *Dict {
	tb.Helper()
	d := New()
	require.NoError(tb, d.AssignAll(ids, nil, ignore))
	return d
}

// holds reports whether d has exactly these ids, in this order.
func holds(d *Dict, ids [][]byte) bool {
	_, extra := d.AppendName(nil, uint32(len(ids)))
	same := d.Len() == len(ids) && !extra
	d.Offsets(ids, func(i int, offset uint32, found bool) {
		name, named := d.AppendName(nil, uint32(i))
		same = same && found && int(offset) == i && named && bytes.Equal(name, ids[i])
	})
	return same
}

func TestRandomIDsAgreeWithAMap(t *testing.T) {
	r := seeded.Rand(t)
	randomID := func() []byte {
		if r.IntN(2) == 0 {
			return randomSpelling(r)
		}
		id := make([]byte, []int{r.IntN(3), r.IntN(12), r.IntN(12), r.IntN(40), r.IntN(MaxIDLen + 1), MaxIDLen}[r.IntN(6)])
		for range min(len(id), 4) {
			id[r.IntN(len(id))] = byte(r.Uint32())
		}
		return id
	}
	d, model := New(), map[string]int{}
	var order [][]byte
	forgotten := map[int]bool{}
	for range 1000 {
		batch := make([][]byte, r.IntN(100))
		for i := range batch {
			batch[i] = randomID()
			offset, found := d.Offset(batch[i])
			if want, known := model[string(batch[i])]; found != known || int(offset) != want {
				require.Failf(t, "wrong offset", "%q has %d, not %d", batch[i], offset, want)
			}
		}
		var want, got []int
		for _, id := range batch {
			if _, known := model[string(id)]; !known {
				model[string(id)], order = len(order), append(order, id)
			}
			want = append(want, model[string(id)])
		}
		require.NoError(t, d.AssignAll(batch, nil, func(_ int, offset uint32) { got = append(got, int(offset)) }))
		require.Equal(t, want, got)

		leaving, known := slices.Clone(batch[:min(len(batch), r.IntN(3))]), 0
		for range min(len(order), r.IntN(20)) {
			leaving = append(leaving, order[r.IntN(len(order))], randomID())
		}
		for _, id := range leaving {
			if offset, found := model[string(id)]; found {
				delete(model, string(id))
				forgotten[offset] = true
				known++
			}
		}
		require.Equal(t, known, d.Forget(leaving...))
	}
	assert.True(t, d.index.outgrowsCache())
	for _, d := range []*Dict{d, codectest.Reload(t, d)} {
		require.Equal(t, []int{len(order), len(forgotten)}, []int{d.Len(), d.Forgotten()})
		d.Offsets(order, func(i int, offset uint32, found bool) {
			name, named := d.AppendName(nil, uint32(i))
			want, known := model[string(order[i])]
			if found != known || int(offset) != want || named == forgotten[i] || named && !bytes.Equal(name, order[i]) {
				require.Failf(t, "wrong entry", "%q has offset %d, and offset %d has %q", order[i], offset, i, name)
			}
		})
	}
}

func TestAnEmptyIDMayLieAtTheEndOfAPage(t *testing.T) {
	for _, count := range []int{0, pageLen / MaxIDLen} {
		ids := append(numbered(0, count, MaxIDLen), nil)
		d := filled(t, ids)
		d.PrefetchNames([]uint32{uint32(count), uint32(count + 1), math.MaxUint32})
		assert.True(t, holds(d, ids))
	}
}

func TestAnIDCostsItsLengthAndAtMostFourteenBytesAtEverySize(t *testing.T) {
	const fewest, batch = 4000, 1000
	for length, count := range map[int]int{4: *most, 19: 35_000, 36: 35_000, 333: 20_000, MaxIDLen - 1: 20_000, MaxIDLen: 20_000} {
		d, worst := New(), 0.0
		for d.Len() < count {
			require.NoError(t, d.AssignAll(numbered(d.Len(), batch, length), nil, func(int, uint32) {
				if d.Len() >= fewest {
					worst = max(worst, float64(d.Size())/float64(d.Len())-float64(length))
				}
			}))
		}
		t.Logf("up to %d ids of %d bytes: at most %.2f more each", d.Len(), length, worst)
		assert.LessOrEqual(t, worst, 14.0, "ids of %d bytes", length)
	}
}

func TestSizeIsWhatTheHeapHolds(t *testing.T) {
	for _, c := range []struct{ dicts, count, length int }{{2000, 10, 8}, {20, 5000, 19}, {1, 140_000, 8}, {1, 5000, MaxIDLen}} {
		size := 0
		held := heaptest.HeldBy(func() any {
			dicts := make([]*Dict, c.dicts)
			for i := range dicts {
				dicts[i] = filled(t, numbered(0, c.count, c.length))
				size += dicts[i].Size()
			}
			return dicts
		})
		assert.InDelta(t, held, size, 0.01*float64(held)+float64(32*c.dicts), "%+v", c)
	}
}

func TestSegmentsLoseNothingToTheAllocator(t *testing.T) {
	require.EqualValues(t, 128, unsafe.Sizeof(bucket{}))
	for _, count := range bucketCounts {
		assert.Equal(t, count, cap(slices.Grow([]bucket(nil), count)))
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	known, refusal := numbered(0, 100, 8), errors.New("no")
	d, asked := filled(t, known), 0
	refuse := func(bytes int) error { asked = bytes; return refusal }
	never := func(int, uint32) { t.Error("an id was visited") }

	require.ErrorIs(t, d.AssignAll([][]byte{[]byte("new"), make([]byte, MaxIDLen+1)}, nil, never), ErrTooLong)
	require.ErrorIs(t, d.AssignAll(numbered(0, 103, 8), refuse, never), refusal)
	assert.Equal(t, 3*(8+growthPerID), asked, "only new ids count")
	require.NoError(t, d.AssignAll(known, refuse, ignore))
	assert.True(t, holds(d, known))
}

func TestTheLastOffsetIsTheLargestUint32(t *testing.T) {
	d := filled(t, [][]byte{[]byte("first")})
	// The pages in between are one page of zeros, as if of empty ids.
	stretch := func(t *tape, length int) {
		t.pages = append(t.pages, slices.Repeat([]page{{bytes: make([]byte, pageLen)}}, length/pageLen-1)...)
		t.pages, t.len = append(t.pages, page{bytes: make([]byte, length%pageLen)}), length
	}
	n := &d.names
	n.len, n.texts.len, n.mixed = MaxLen-1, MaxLen-1, true
	stretch(&n.censuses, MaxLen/censusOffsets*censusLen)
	n.censuses.pages = n.censuses.pages[:len(n.censuses.pages)-1]
	stretch(&n.texts.groups, groupPosition(n.len)+groupLen)
	le.PutUint64(n.texts.groups.from(groupPosition(n.len)), uint64(n.texts.bytes.len))

	require.ErrorIs(t, d.AssignAll(numbered(0, 2, 4), nil, ignore), ErrFull)
	for range 2 {
		offset, err := d.Assign([]byte("last"))
		require.NoError(t, err)
		assert.EqualValues(t, math.MaxUint32, offset)
	}
	_, err := d.Assign([]byte("one more"))
	require.ErrorIs(t, err, ErrFull)
	name, _ := d.AppendName(nil, math.MaxUint32)
	assert.Equal(t, "last", string(name))
	require.ErrorIs(t, d.LoadRecords([]byte(forgottenRecord)), ErrFull)
	assert.Equal(t, MaxLen, d.Len())
}

func TestClonesGoTheirOwnWays(t *testing.T) {
	const step = 1500
	all, d := numbered(0, 8*step, 19), New()
	var others sync.WaitGroup
	for n := 0; n < len(all); n += step {
		clone := d.Clone()
		assert.Equal(t, d.Size(), clone.Size())
		others.Go(func() {
			defer clone.Release()
			assert.True(t, holds(clone, all[:n]))
			own := numbered(len(all)+n, step, 23)
			assert.True(t, clone.AssignAll(own, nil, ignore) == nil && holds(clone, slices.Concat(all[:n], own)))
		})
		require.NoError(t, d.AssignAll(all[n:n+step], nil, ignore))
	}
	others.Wait()
	assert.True(t, holds(d, all))
}

func TestACloneCopiesLittle(t *testing.T) {
	d := filled(t, numbered(0, 100_000, 19))
	assert.Less(t, heaptest.HeldBy(func() any { return d.Clone() }), pageLen/4)
	assert.Equal(t, 100_000, d.Len())
}

func TestKnownIDsAllocateNothing(t *testing.T) {
	ids := numbered(0, 20_000, 8)
	d := filled(t, ids)
	assert.Zero(t, heaptest.Allocations(t, 10, func() {
		_ = d.AssignAll(ids[:100], nil, ignore)
		_, _ = d.Assign(ids[0])
		d.Offsets(ids[:100], func(int, uint32, bool) {})
	}))
}

func BenchmarkAssignNew(b *testing.B) {
	d, batch := New(), numbered(0, 1000, 19)
	for b.Loop() {
		for i, id := range batch {
			le.PutUint32(id, uint32(d.Len()+i))
		}
		_ = d.AssignAll(batch, nil, ignore)
	}
}
