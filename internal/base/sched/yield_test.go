package sched

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePollerDeliversEveryYield(t *testing.T) {
	p := takePipe()
	for range 100 {
		require.True(t, p.await())
	}
	require.NoError(t, p.writer.Close())
	assert.False(t, p.await())
}
