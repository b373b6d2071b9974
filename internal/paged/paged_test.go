package paged

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/cow"
)

func sequence(arrays ...*Array) func(func(*Array) bool) { return slices.Values(arrays) }

func TestClonesBehaveAsSeparateSlices(t *testing.T) {
	const size = 3*PageSize + 100
	type member struct {
		array Array
		owner cow.Owner
		model []byte
	}
	random := rand.New(rand.NewPCG(1, 2))
	family := []*member{{array: New(size), model: make([]byte, size)}}
	for range 1000 {
		n, i := random.IntN(len(family)), random.IntN(size)
		m := family[n]
		switch action := random.IntN(6); {
		case action == 0 && len(family) < 4:
			family = append(family, &member{m.array.Clone(), m.owner.Fork(), slices.Clone(m.model)})
		case action == 1 && len(family) > 1:
			m.owner.Leave()
			family = slices.Delete(family, n, n+1)
		case action == 2:
			chunk := slices.Repeat([]byte{byte(i)}, random.IntN(size-i))
			require.NoError(t, WriteChunk(&m.owner, sequence(&m.array), i, chunk))
			copy(m.model[i:], chunk)
		default:
			*m.array.Writable(&m.owner, i)++
			m.model[i]++
		}
		for _, m := range family {
			require.Equal(t, m.model[i:], ReadChunk(sequence(&m.array), i, size))
		}
	}
	require.Equal(t, [PageSize]byte{}, zeros)
}

func TestAPageIsCopiedOnlyWhileAnotherCloneLives(t *testing.T) {
	var owner cow.Owner
	a := New(10)
	first := a.Writable(&owner, 0)

	other := owner.Fork()
	other.Leave()
	require.Same(t, first, a.Writable(&owner, 0))

	owner.Fork()
	second := a.Writable(&owner, 0)
	require.NotSame(t, first, second)
	require.Same(t, second, a.Writable(&owner, 0))
}

func TestChunksStayInsideOneArray(t *testing.T) {
	var owner cow.Owner
	a, b := New(3), New(4)
	both := sequence(&a, &b)
	require.NoError(t, WriteChunk(&owner, both, 1, []byte("xy")))
	require.NoError(t, WriteChunk(&owner, both, 3, []byte("abcd")))
	require.ErrorIs(t, WriteChunk(&owner, both, 2, []byte("!!")), ErrOverrun)
	require.ErrorIs(t, WriteChunk(&owner, both, 7, []byte("!")), ErrOffset)
	require.ErrorIs(t, WriteChunk(&owner, both, -1, []byte("!")), ErrOffset)

	require.Equal(t, "\x00xy", string(ReadChunk(both, 0, 100)))
	require.Equal(t, "bc", string(ReadChunk(both, 4, 2)))
	require.Equal(t, 3, ChunkLen(both, 4))
	require.Zero(t, ChunkLen(both, 7))
	require.Nil(t, ReadChunk(both, 7, 1))
	require.Nil(t, ReadChunk(both, -1, 1))
	require.Nil(t, ReadChunk(both, 0, -1))
}

func TestNonZeroYieldsWhatWasWritten(t *testing.T) {
	var owner cow.Owner
	a := New(3 * PageSize)
	want := map[int]byte{0: 1, PageSize - 1: 2, 2*PageSize + 5: 3}
	for i, b := range want {
		*a.Writable(&owner, i) = b
	}
	require.Equal(t, want, maps.Collect(a.NonZero))
}
