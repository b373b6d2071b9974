package grid

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/murmur2"
	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
)

func TestAnItemsColumnIsItsHashModuloTheWidth(t *testing.T) {
	for width, depth := range map[int]int{1: 3, 2: 8, 7: 9, 2000: 21, 1 << 16: 4, math.MaxUint32: 1} {
		g, err := New[func(int) error]("test", width, depth, 4, 0, nil)
		require.NoError(t, err)
		for i := range 500 {
			item, want := pagedtest.Item(i), make([]int, depth)
			for row := range want {
				want[row] = 4 * (row*width + int(murmur2.Sum32(item, uint32(row)))%width)
			}
			require.Equal(t, want, slices.Collect(g.Cells(item)))
		}
	}
}
