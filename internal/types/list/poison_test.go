//go:build invariants

package list

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The planted fault is a copy that was not made by Clone, so Release does not know of it.
func TestUseAfterRecyclingShows(t *testing.T) {
	l := new(List)
	l.Push(Right, slices.Repeat([][]byte{[]byte("job")}, 5000)...)
	stale, element := *l, l.At(2500)
	require.NoError(t, stale.Check())
	l.Release()
	require.Error(t, stale.Check())
	require.NotEqual(t, "job", string(element))
}
