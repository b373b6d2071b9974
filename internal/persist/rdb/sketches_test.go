package rdb

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/countmin"
	"github.com/bitloom/bitloom/pkg/topk"
)

const onePlace = "fing\x01\x00\x00\x00pointer!\x05\x00\x00\x00padd"

var malformedSketches = map[string]string{
	"no columns":        moduleValue(countMinID, 0, 1, 0, ""),
	"no rows":           moduleValue(countMinID, 1, 0, 0, ""),
	"many columns":      moduleValue(countMinID, 1<<31, 100, 0, "four"),
	"a wrapping size":   moduleValue(countMinID, 1<<62|1, 1, 0, "four"),
	"many rows":         moduleValue(countMinID, 1, 1025, 0, strings.Repeat("four", 1025)),
	"a long array":      moduleValue(countMinID, 1, 1, 0, "8 bytes."),
	"no places":         moduleValue(topKID, 0, 1, 1, 0.9, "8 bytes.", ""),
	"many places":       moduleValue(topKID, topk.MaxK, 1, 1, 0.9, "8 bytes.", onePlace, "a\x00"),
	"too many places":   moduleValue(topKID, 1<<61|1, 1, 1, 0.9, "8 bytes.", onePlace, "a\x00"),
	"a decay":           moduleValue(topKID, 1, 1, 1, math.NaN(), "8 bytes.", onePlace, "a\x00"),
	"a short array":     moduleValue(topKID, 1, 1, 1, 0.9, "four", onePlace, "a\x00"),
	"a missing item":    moduleValue(topKID, 1, 1, 1, 0.9, "8 bytes.", onePlace),
	"an unended item":   moduleValue(topKID, 1, 1, 1, 0.9, "8 bytes.", onePlace, ""),
	"one item too many": moduleValue(topKID, 1, 1, 1, 0.9, "8 bytes.", onePlace, "a\x00", "b\x00"),
}

func TestMalformedSketchesAreRefusedAndCostLittle(t *testing.T) {
	for name, body := range malformedSketches {
		var err error
		assert.Less(t, heaptest.AllocatedBy(func() { _, err = ReadPayload(payloadOf(body), defaults) }), 64<<10, name)
		assert.Error(t, err, name)
	}
}

// reloadSketch checks that an item loads from its payload as one with the same payload.
func reloadSketch(t *testing.T, item table.Item) value.Object {
	t.Helper()
	var first, second bytes.Buffer
	require.NoError(t, WritePayload(&first, item))
	loaded, err := ReadPayload(first.Bytes(), defaults)
	require.NoError(t, err)
	require.NoError(t, WritePayload(&second, loaded))
	require.Equal(t, first.Bytes(), second.Bytes())
	return loaded.Object
}

func TestSketchesOfManyPagesLoadAsTheyWere(t *testing.T) {
	counts, err := countmin.New(50_001, 3)
	require.NoError(t, err)
	top, err := topk.New(topk.Shape{K: 3000, Width: 20_001, Depth: 3, Decay: 0.9})
	require.NoError(t, err)
	for i := range 2000 {
		counts.Add(pagedtest.Item(i), uint64(i))
		top.Add(pagedtest.Item(i), uint32(i))
	}
	top.Add([]byte(noise(1, 300_000)), 5000)
	loadedCounts := reloadSketch(t, table.Item{Object: cmsketch.Value{Sketch: counts}}).(cmsketch.Value)
	loadedTop := reloadSketch(t, table.Item{Object: topksketch.Value{Sketch: top}}).(topksketch.Value)
	assert.Equal(t, top.List(), loadedTop.List())
	assert.Equal(t, top.Size(), loadedTop.Size())
	for i := range 2000 {
		require.Equal(t, counts.Count(pagedtest.Item(i)), loadedCounts.Count(pagedtest.Item(i)))
		require.Equal(t, top.Count(pagedtest.Item(i)), loadedTop.Count(pagedtest.Item(i)))
	}
}

// FuzzSketch checks that any sketch that loads can be used, written and loaded again.
func FuzzSketch(f *testing.F) {
	for _, body := range malformedSketches {
		f.Add(body)
	}
	f.Add(moduleValue(countMinID, 2, 1, 9, "8 bytes."))
	f.Add(moduleValue(topKID, 1, 1, 1, 0.9, "8 bytes.", onePlace, "a\x00"))
	for _, item := range load(f, testdata(f, "sketches")) {
		var payload strings.Builder
		require.NoError(f, WritePayload(&payload, item))
		f.Add(payload.String())
	}
	f.Fuzz(func(t *testing.T, body string) {
		item, _ := ReadPayload(payloadOf(body), defaults)
		switch s := item.Object.(type) {
		case cmsketch.Value:
			require.Equal(t, s.Add(nil, 1), s.Count(nil))
			require.NoError(t, s.Merge(countmin.Source{Sketch: s.Sketch, Weight: 1}))
			reloadSketch(t, item)
		case topksketch.Value:
			s.Add(nil, 100)
			require.LessOrEqual(t, len(s.List()), s.Shape().K)
			reloadSketch(t, item)
		}
	})
}
