//go:build invariants

package bitmap

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// The planted fault is a copy that was not made by Clone, so Release does not know of it.
func TestUseAfterRecyclingShows(t *testing.T) {
	dense := bytes.Repeat([]byte{0x55}, 2*maxFlat)
	b := FromBytes(dense)
	stale := *b
	require.NoError(t, stale.Check())
	b.Release()
	require.ErrorContains(t, stale.Check(), "a chunk's count")

	b = FromBytes(dense[:maxFlat])
	flat, _ := b.Flat()
	b.Release()
	require.Zero(t, bytes.Count(flat, dense[:1]))
}
