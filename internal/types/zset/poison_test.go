//go:build invariants

package zset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The planted fault is a leaf that is recycled while the tree still has it.
func TestUseAfterRecyclingShows(t *testing.T) {
	s := Of(numbered(2000), usual)
	require.NoError(t, s.Check())
	leaf := &s.large().root
	for !leaf.isLeaf() {
		leaf = &leaf.children[0]
	}
	leaf.block.recycle()
	require.Error(t, s.Check())
}
