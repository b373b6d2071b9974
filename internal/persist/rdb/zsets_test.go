package rdb

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/types/zset"
)

const (
	scoreOne     = "\x00\x00\x00\x00\x00\x00\xf0\x3f"
	scoreNaN     = "\x01\x00\x00\x00\x00\x00\xf8\x7f"
	zsetZiplist  = "\x18\x00\x00\x00\x15\x00\x00\x00\x04\x00\x00\x01a\x03\x03inf\x05\x01b\x03\xf3\xff"
	zsetListpack = "\x14\x00\x00\x00\x04\x00\x81a\x02\x830.5\x04\x07\x01\x81x\x02\xff"
)

var soundZsets = map[string]string{
	"\x03\x03\x01a\xfe\x01b\x031.5\x01c\xff":             "c=-Inf b=1.5 a=+Inf ",
	"\x05\x02\xc0\x07" + scoreOne + "\x00" + scoreOne:    "=1 7=1 ",
	blob(typeZsetZiplist, zsetZiplist):                   "b=2 a=+Inf ",
	blob(typeZsetListpack, spoil(zsetListpack, 17, '0')): "7=0 a=0.5 ",
}

var malformedZsets = map[string]string{
	"no members":               "\x05\x00",
	"many members":             "\x05" + huge + "\x01a" + scoreOne,
	"a long member":            "\x05\x01" + huge,
	"half a score":             "\x05\x01\x01a\x00\x00",
	"a repeated member":        "\x05\x02\x011" + scoreOne + "\xc0\x01" + scoreOne,
	"NaN":                      "\x05\x01\x01a" + scoreNaN,
	"NaN as a length":          "\x03\x01\x01a\xfd",
	"NaN as text":              "\x03\x01\x01a\x03nan",
	"a score that is a word":   blob(typeZsetListpack, zsetListpack),
	"a member without a score": blob(typeZsetListpack, "\x0a\x00\x00\x00\x01\x00\x81a\x02\xff"),
	"an empty listpack":        blob(typeZsetListpack, "\x07\x00\x00\x00\x00\x00\xff"),
	"a packed repeat":          blob(typeZsetZiplist, spoil(zsetZiplist, 20, 'a')),
	"a ziplist's size":         blob(typeZsetZiplist, spoil(zsetZiplist, 0, 0x7f)),
}

func listZset(item table.Item) string {
	var text strings.Builder
	for e := range item.Object.(*zset.Set).All {
		fmt.Fprintf(&text, "%s=%g ", e.Member, e.Score)
	}
	return text.String()
}

func TestSortedSetsLoadFromEveryEncoding(t *testing.T) {
	for body, want := range soundZsets {
		item, err := ReadPayload(payloadOf(body), defaults)
		require.NoError(t, err, want)
		assert.Equal(t, want, listZset(item))
	}
}

func TestSortedSetsLoadFromAFileOfValkey(t *testing.T) {
	var many strings.Builder
	for i := range 130 {
		fmt.Fprintf(&many, "m%d=%g ", i, float64(i)/4)
	}
	got := map[string]string{}
	for key, item := range load(t, testdata(t, "valkey-9.1-zsets")) {
		got[key] = fmt.Sprintf("%suntil %d", listZset(item), item.Expiry)
	}
	assert.Equal(t, map[string]string{
		"small": "low=-Inf a=-2.5 7=0 b=3 huge=1e+300 high=+Inf until 4102444800000",
		"wide":  strings.Repeat("x", 70) + "=0.1 short=1 until 0",
		"many":  many.String() + "until 0",
	}, got)
}

func TestMalformedSortedSetsAreRefusedAndCostLittle(t *testing.T) {
	for name, body := range malformedZsets {
		assert.Less(t, heaptest.AllocatedBy(func() {
			_, err := ReadPayload(payloadOf(body), defaults)
			assert.ErrorContains(t, err, "at offset ", name)
		}), 64<<10, name)
	}
}

func TestALargeSortedSetSurvivesAPayloadUnlessItIsNotAdmitted(t *testing.T) {
	var entries []zset.Entry
	for i := range 5000 {
		entries = append(entries, zset.Entry{Member: fmt.Appendf(nil, "%0*d", i%300, i), Score: math.Sqrt(float64(i))})
	}
	item, payload := table.Item{Object: zset.Of(entries, zset.Limits{})}, new(bytes.Buffer)
	require.NoError(t, WritePayload(payload, item))
	loaded, err := ReadPayload(payload.Bytes(), defaults)
	require.NoError(t, err)
	assert.Equal(t, entries, slices.Collect(loaded.Object.(*zset.Set).All))

	full, o := errors.New("full"), defaults
	o.Admit = func(int) error { return full }
	_, err = ReadPayload(payload.Bytes(), o)
	assert.ErrorIs(t, err, full)
}

func TestASortedSetThatRepeatsItselfIsRefusedEarly(t *testing.T) {
	most, o := 0, defaults
	o.Admit = func(total int) error { most = max(most, total); return nil }
	_, err := ReadPayload(payloadOf("\x05"+huge+strings.Repeat("\x01a"+scoreOne+"\x01b"+scoreOne, 200_000)), o)
	require.ErrorContains(t, err, "duplicate member")
	assert.Less(t, most, 2<<20)
}

func TestASortedSetOfLongMembersAsksForAboutItsSize(t *testing.T) {
	var entries []zset.Entry
	for i := range 2000 {
		entries = append(entries, zset.Entry{Member: fmt.Appendf(nil, "%01000d", i)})
	}
	payload, asked, o := new(bytes.Buffer), 0, defaults
	require.NoError(t, WritePayload(payload, table.Item{Object: zset.Of(entries, zset.Limits{})}))
	o.Admit = func(total int) error { asked = total; return nil }
	loaded, err := ReadPayload(payload.Bytes(), o)
	require.NoError(t, err)
	assert.InEpsilon(t, loaded.Object.Size(), asked, 0.2)
}
