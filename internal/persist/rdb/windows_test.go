package rdb

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
)

func windowedValue(seconds, lines, linesPerItem int, array string) string {
	return moduleValue(codec.ModuleTag("BLbloom-w", 1), seconds, 10, 0.01, lines, linesPerItem, 7, 1, 0, 0, 0, 0, array)
}

var (
	oneLine           = strings.Repeat("\xff", 60) + "\x07\x00\x00\x00"
	malformedWindowed = map[string]string{
		"no window":            windowedValue(0, 1, 2, oneLine),
		"too long a window":    windowedValue(1<<40, 1, 2, oneLine),
		"no lines":             windowedValue(60, 0, 2, ""),
		"missing lines":        windowedValue(60, 1<<30, 2, oneLine),
		"a byte too many":      windowedValue(60, 1, 2, oneLine+"x"),
		"no lines for an item": windowedValue(60, 1, 0, oneLine),
		"too many for an item": windowedValue(60, 1, 1<<40, oneLine),
	}
)

func TestMalformedWindowedFiltersAreRefusedAndCostLittle(t *testing.T) {
	item, err := ReadPayload(payloadOf(windowedValue(60, 1, 2, oneLine)), defaults)
	require.NoError(t, err)
	require.True(t, item.Object.(bloomfilter.Windowed).Contains(nil, 0))
	for name, body := range malformedWindowed {
		assert.Less(t, heaptest.AllocatedBy(func() { _, err = ReadPayload(payloadOf(body), defaults) }), 64<<10, name)
		assert.ErrorContains(t, err, "at offset ", name)
	}
}

func FuzzWindowedFilter(f *testing.F) {
	f.Add(windowedValue(60, 1, 2, oneLine))
	for _, body := range malformedWindowed {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		item, _ := ReadPayload(payloadOf(body), defaults)
		if w, ok := item.Object.(bloomfilter.Windowed); ok {
			again := load(t, dataset{"k": item}.file(t, false))["k"]
			require.Equal(t, Digest(item, 0), Digest(again, 0))
			const now = 1_800_000_000_000
			w.Add(nil, now)
			require.True(t, w.Contains(nil, now))
		}
	})
}
