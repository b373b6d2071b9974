package bitmap

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestACloneOfARangeHoldsThatRangeAndLittleElse(t *testing.T) {
	r := seeded.Rand(t)
	p := randomBytes(r, 4*pageBytes+9)
	b := FromBytes(p)
	for range 50 {
		from := r.IntN(len(p)) &^ (1<<r.IntN(20) - 1)
		to := from + r.IntN(len(p)-from+1)>>r.IntN(20)
		clone := b.CloneRange(from, to)
		require.True(t, bytes.Equal(p[from:to], clone.AppendRange(nil, from, to)), "%d to %d", from, to)
		assert.Less(t, clone.Size(), to-from+4*chunkBytes)
		clone.Release()
	}
	assert.True(t, bytes.Equal(p, b.AppendRange(nil, 0, len(p))))
}
