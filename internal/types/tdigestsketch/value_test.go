package tdigestsketch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/pkg/tdigest"
)

func TestTheBufferIsMergedOnceAnyoneMayHaveSeenItMerged(t *testing.T) {
	for name, seen := range map[string]func(*Value) *Value{
		"a query":                       func(v *Value) *Value { v.Quantile(0.5); return v },
		"a snapshot under way":          func(v *Value) *Value { return v.Clone().(*Value) },
		"a replica of a former primary": func(v *Value) *Value { v.Inherited = true; return v },
	} {
		d, err := tdigest.New(100)
		require.NoError(t, err)
		require.NoError(t, d.Add(1, 2, 3))
		v := &Value{Digest: d}
		assert.False(t, v.Settle(), name)
		v = seen(v)
		assert.True(t, v.Settle(), name)
		require.NoError(t, v.Add(4))
		assert.Equal(t, 1, v.Stats().Buffered, name)
		assert.False(t, v.Settle(), name)
	}
}
