package invariants

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

type structure struct{ size, recorded, checks int }

func (s *structure) Size() int { return s.size }

func (s *structure) Check() error {
	s.checks++
	return Total("the size", s.recorded, s.size)
}

func TestOnlyTheTagPoisons(t *testing.T) {
	p, want := make([]byte, 1000), make([]byte, 1000)
	if On {
		want = bytes.Repeat([]byte{PoisonByte}, len(p))
	}
	Poison(nil)
	Poison(p[:0])
	require.Equal(t, want, p)
}

func TestOnlyTheTagVerifies(t *testing.T) {
	Verify("no Checker")
	Verify(&structure{size: 5, recorded: 5})
	broken := func() { Verify(&structure{size: 5, recorded: 4}) }
	if On {
		require.PanicsWithError(t, "an invariant is broken in *invariants.structure: the size is recorded as 4 but is 5", broken)
	} else {
		require.NotPanics(t, broken)
	}
}

func TestALargeStructureIsCheckedLessOften(t *testing.T) {
	s := &structure{size: 100 * bytesPerCall, recorded: 100 * bytesPerCall}
	for range 100_000 {
		verify(s)
	}
	require.InDelta(t, 1000, s.checks, 300) // over nine standard deviations
}
