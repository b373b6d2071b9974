package sandbox

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A countingHost grants everything, and counts the requests.
type countingHost struct{ asked int }

func (*countingHost) Poll(time.Duration) error { return nil }

func (h *countingHost) Afford(_, _ int64, _ bool) error {
	h.asked++
	return nil
}

func TestShortScriptsDoNotEachAskAboutOldGarbage(t *testing.T) {
	host := new(countingHost)
	m := New(host, nil)
	m.Run(func(c Call) { c.Reserve(maxLitter) })
	host.asked = 0
	for range 100 {
		m.Run(func(Call) {})
	}
	assert.Equal(t, 1, host.asked)
}
