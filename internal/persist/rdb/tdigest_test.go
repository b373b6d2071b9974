package rdb

import (
	"bytes"
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

func tdigestValue(fields ...any) string {
	return moduleValue(codec.ModuleTag("TDIS-TYPE", 0), fields...)
}

var malformedTDigests = map[string]string{
	"no compression":     tdigestValue(0.0, 1.0, 1.0, 10, 0, 0, 0, 0.0, 0.0),
	"a huge compression": tdigestValue(1e15, 1.0, 1.0, 10, 0, 0, 0, 0.0, 0.0),
	"missing centroids":  tdigestValue(1e6, 1.0, 1.0, 6_000_010, 1<<60, 0, 0, 1.0, 0.0, 1.0),
	"a mean":             tdigestValue(1.0, 1.0, 1.0, 16, 1, 0, 0, 1.0, 0.0, math.NaN(), 1.0),
	"a weight":           tdigestValue(1.0, 1.0, 1.0, 16, 1, 0, 0, 1.0, 0.0, 1.0, -1.0),
	"too small a total":  tdigestValue(1.0, 1.0, 1.0, 16, 1, 0, 0, 1.0, 0.0, 1.0, 50.0),
	"only a total":       tdigestValue(1.0, 1.0, 1.0, 16, 0, 0, 0, 9.0, 0.0),
	"crossed extremes":   tdigestValue(1.0, 2.0, 1.0, 16, 1, 0, 0, 1.0, 0.0, 1.0, 1.0),
}

func TestMalformedTDigestsAreRefusedAndCostLittle(t *testing.T) {
	for name, body := range malformedTDigests {
		var err error
		assert.Less(t, heaptest.AllocatedBy(func() { _, err = ReadPayload(payloadOf(body), defaults) }), 64<<10, name)
		assert.Error(t, err, name)
	}
}

func TestATDigestIsWrittenAndReadAsRedisBloomHasIt(t *testing.T) {
	recorded, err := hex.DecodeString("07814c3212f9360f100004000000000000004004000000000000f03f0400000000000022400216020402000201040000000000002040040000000000" +
		"00000004000000000000f03f040000000000000840040000000000001a4004000000000000224004000000000000f03f040000000000001440040000" +
		"00000000f03f04000000000000f03f00")
	require.NoError(t, err)
	d, err := tdigest.New(2)
	require.NoError(t, err)
	require.NoError(t, d.Add(3, 1, 4, 1, 5, 9, 2, 6.5))
	var payload bytes.Buffer
	require.NoError(t, WritePayload(&payload, table.Item{Object: &tdigestsketch.Value{Digest: d}}))
	assert.Equal(t, recorded, payload.Bytes()[:len(recorded)])

	item, err := ReadPayload(payloadOf(string(recorded)), defaults)
	require.NoError(t, err)
	assert.Equal(t, d.Layout(), item.Object.(*tdigestsketch.Value).Layout())
}

func TestWhatRedisBloomMakesOfALoneValueLoads(t *testing.T) {
	for body, want := range map[string][]tdigest.Centroid{
		tdigestValue(100.0, 7.0, 7.0, 610, 0, 1, 0, 0.0, 1.0):                     {{Mean: 7, Weight: 1}},
		tdigestValue(100.0, 7.0, 9.0, 610, 2, 0, 1, 2.0, 0.0, 0.0, 9.0, 0.0, 1.0): {{Mean: 9, Weight: 1}}, // after a reload and one more
	} {
		item, err := ReadPayload(payloadOf(body), defaults)
		require.NoError(t, err)
		assert.Equal(t, want, reloadSketch(t, item).(*tdigestsketch.Value).Layout().Centroids)
	}
}

var soundTDigest = tdigestValue(1.0, 1.0, 9.0, 16, 2, 0, 1, 7.0, 0.0, 2.0, 8.0, 3.0, 4.0)

// FuzzTDigest checks that any digest that loads can be used, written and loaded again.
func FuzzTDigest(f *testing.F) {
	for _, body := range malformedTDigests {
		f.Add(body)
	}
	f.Add(soundTDigest)
	f.Fuzz(func(t *testing.T, body string) {
		item, _ := ReadPayload(payloadOf(body), defaults)
		if d, ok := item.Object.(*tdigestsketch.Value); ok {
			d.CDF(d.Quantile(0.5))
			_ = d.Add(make([]float64, 100)...) // it may be full
			reloadSketch(t, item)
		}
	})
}
