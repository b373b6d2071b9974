package hll

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// items makes distinct items. Different seeds have none in common.
type items struct {
	n   uint64
	buf [8]byte
}

func itemsFrom(seed int) *items { return &items{n: uint64(seed) << 32} }

func (it *items) next() []byte {
	it.n++
	binary.LittleEndian.PutUint64(it.buf[:], it.n)
	return it.buf[:]
}

func filled(seed, n int) *Sketch {
	s, items := New(), itemsFrom(seed)
	for range n {
		s.Add(items.next())
	}
	return s
}

func unionOf(sketches ...*Sketch) *Union {
	u := new(Union)
	for _, s := range sketches {
		u.Add(s)
	}
	return u
}

func count(t *testing.T, c interface{ Count() (int64, error) }) int64 {
	t.Helper()
	n, err := c.Count()
	require.NoError(t, err)
	return n
}

func reparsed(t *testing.T, s *Sketch) *Sketch {
	t.Helper()
	parsed, err := Parse(s.AppendBytes(nil))
	require.NoError(t, err)
	return parsed
}

// decimals returns a sketch of the numbers from first up to end, written in decimal.
func decimals(first, end int) *Sketch {
	s := New()
	for i := first; i < end; i++ {
		s.Add([]byte(strconv.Itoa(i)))
	}
	return s
}

// fingerprint counts s, then returns the count and the length and CRC-32 of its bytes.
func fingerprint(t *testing.T, s *Sketch) string {
	t.Helper()
	n := count(t, s)
	return fmt.Sprintf("%d %d %08x", n, s.Len(), crc32.ChecksumIEEE(s.AppendBytes(nil)))
}

// The fingerprints are of PFCOUNT and then GET on Redis 8.8.
func TestAddingGivesTheBytesOfRedis(t *testing.T) {
	for n, want := range map[int]string{
		0:      "0 18 ff9ef51c",
		1:      "1 21 755f6c4b",
		100:    "100 287 610c95f3",
		1000:   "1001 1923 920220a1",
		1648:   "1655 3000 94b24043",
		1649:   "1656 12304 527664bc",
		50000:  "50354 12304 c6cfc62a",
		300000: "301169 12304 600b0c43",
	} {
		assert.Equal(t, want, fingerprint(t, decimals(0, n)), "%d items", n)
	}
}

func TestMergingGivesTheBytesOfRedis(t *testing.T) {
	for n, want := range map[int]string{
		0:    "0 18 ff9ef51c",
		10:   "30 105 12dfa7fb",
		500:  "1512 2766 df606c5a",
		1000: "3004 12304 93116257",
		5000: "14946 12304 b6e3f321",
	} {
		s := decimals(0, n)
		s.Merge(unionOf(decimals(n, 2*n), decimals(2*n, 3*n)))
		assert.Equal(t, want, fingerprint(t, s), "three times %d items", n)
	}
}

func TestSparseAndDenseSketchesAgree(t *testing.T) {
	for seed, limit := range []int{0, 100, DefaultSparseLimit, 1 << 40} {
		sparse, dense, items := New(), New(), itemsFrom(seed)
		sparse.SetSparseLimit(limit)
		dense.MakeDense()
		for i := range 30_000 {
			item := items.next()
			if dense.Add(item) != sparse.Add(item) {
				require.Failf(t, "only one sketch changed", "item %d, limit %d", i, limit)
			}
			if i%499 == 0 {
				require.Equal(t, count(t, dense), count(t, sparse))
				require.Equal(t, count(t, dense), count(t, unionOf(sparse)))
				require.True(t, sparse.IsDense() || sparse.Len() <= limit)
			}
		}
		assert.Equal(t, limit <= DefaultSparseLimit, sparse.IsDense())
		sparse.MakeDense()
		assert.Equal(t, dense.body, sparse.body)
	}
}

// Few ranks in a narrow band of registers make runs split and join all the time.
func TestTheIndexFindsWhatAFullScanFinds(t *testing.T) {
	rng := seeded.Rand(t)
	for _, band := range []int{2000, 4000, Registers} {
		indexed, scanned := New(), New()
		indexed.SetSparseLimit(2 * Registers)
		scanned.SetSparseLimit(2 * Registers)
		for range 4000 {
			register, rank := Registers-1-rng.IntN(band), uint8(1+rng.IntN(3))
			indexed.addSparse(register, rank)
			scanned.raiseSparse(cursor{}, register, rank)
		}
		require.NotEmpty(t, indexed.summary.index)
		require.Equal(t, scanned.body, indexed.body)
	}
}

func TestARankTooHighForARunTurnsTheSketchDense(t *testing.T) {
	s := New()
	s.addSparse(0, maxSparseRank)
	assert.False(t, s.IsDense())
	s.addSparse(Registers-1, maxSparseRank+1)
	assert.True(t, s.IsDense())
	u := unionOf(s)
	assert.Equal(t, []int{32, 0, 33}, []int{u.Register(0), u.Register(Registers - 2), u.Register(Registers - 1)})
}

func TestMergingEqualsAddingEveryItem(t *testing.T) {
	sizes := []int{0, 5, 900, 20_000}
	for _, a := range sizes {
		for _, b := range sizes {
			s, other, all := decimals(0, a), decimals(a/2, a/2+b), decimals(0, max(a, a/2+b))
			count(t, s)
			assert.Equal(t, count(t, all), count(t, unionOf(s, other)))
			s.Merge(unionOf(other))
			assert.Equal(t, count(t, all), count(t, s))
			assert.Equal(t, unionOf(all).registers, unionOf(s).registers)
		}
	}
}

func TestACloneIsIndependent(t *testing.T) {
	for _, n := range []int{3, 500, 5000} {
		s := decimals(0, n)
		count(t, s)
		clone := s.Clone()
		for _, sketch := range []*Sketch{clone, s} {
			for i := range 2 * n {
				sketch.Add([]byte(strconv.Itoa(i)))
			}
			assert.Equal(t, fingerprint(t, decimals(0, 2*n)), fingerprint(t, sketch))
		}
	}
}

func TestSizeIsSmallAndIsWhatTheHeapHolds(t *testing.T) {
	for _, c := range []struct{ items, copies, most int }{{4, 20_000, 64}, {1000, 300, 3000}, {3000, 100, 12_500}} {
		sketches, size := make([]*Sketch, c.copies), 0
		before := heaptest.Live()
		for i := range sketches {
			sketches[i] = filled(i, c.items)
			size += sketches[i].Size()
		}
		assert.InEpsilon(t, heaptest.Live()-before, size, 0.1, "%d items", c.items)
		assert.LessOrEqual(t, size/c.copies, c.most)
		runtime.KeepAlive(sketches)
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	tiny, sparse, dense, items := filled(0, 3), filled(1, 1000), filled(2, 5000), itemsFrom(3)
	sparse.body = append(make([]byte, 0, DefaultSparseLimit), sparse.body...)
	buf := make([]byte, 0, dense.Len())
	assert.Zero(t, heaptest.Allocations(t, 1, func() {
		for range 20 {
			var u Union
			tiny.cached |= stale
			sparse.Add(items.next())
			dense.Add(items.next())
			for _, s := range []*Sketch{tiny, sparse, dense} {
				_, _ = s.Count()
				s.AppendBytes(buf)
				u.Add(s)
			}
			_, _ = u.Count()
			dense.Merge(&u)
		}
	}))
}
