package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTicksAgreeWithTheSystemsClock(t *testing.T) {
	first, start := readBoth()
	time.Sleep(50 * time.Millisecond)
	last, end := readBoth()
	assert.InEpsilon(t, end.Sub(start), last.Since(first), 0.02)
	assert.Zero(t, first.Since(last))
}
