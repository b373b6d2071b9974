package paged

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func chunksOf(owner *cow.Owner, arrays ...*Array) Chunks { return Chunks{owner, slices.Values(arrays)} }

func TestClonesBehaveAsSeparateSlices(t *testing.T) {
	const size = 3*PageSize + 100
	type member struct {
		array Array
		owner cow.Owner
		model []byte
	}
	random := seeded.Rand(t)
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
			require.NoError(t, chunksOf(&m.owner, &m.array).Write(i, chunk))
			copy(m.model[i:], chunk)
		default:
			*m.array.Writable(&m.owner, i)++
			m.model[i]++
		}
		for _, m := range family {
			require.Equal(t, m.model[i:], chunksOf(&m.owner, &m.array).Copy(i, size))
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
	both := chunksOf(&owner, &a, &b)
	require.NoError(t, both.Write(1, []byte("xy")))
	require.NoError(t, both.Write(3, []byte("abcd")))
	require.ErrorIs(t, both.Write(2, []byte("!!")), ErrOverrun)
	require.ErrorIs(t, both.Write(7, []byte("!")), ErrOffset)
	require.ErrorIs(t, both.Write(-1, []byte("!")), ErrOffset)

	require.Equal(t, "\x00xy", string(both.Copy(0, 100)))
	require.Equal(t, "bc", string(both.Copy(4, 2)))
	require.Equal(t, 3, both.Len(4))
	require.Zero(t, both.Len(7))
	require.Nil(t, both.Copy(7, 1))
	require.Nil(t, both.Copy(-1, 1))
	require.Nil(t, both.Copy(0, -1))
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
