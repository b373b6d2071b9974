package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// No server of these versions wrote the records here. They are built from the published layouts.

const (
	// Template 7 has the fields 5 and name.
	templateSeven = "\xf2\x07\x02\xc0\x05\x04name"
	packedNames   = "\x0f\x0f\x00\x00\x00\x02\x00\x05\x01\x84name\x05\xff"
	packedValues  = "\x10\x10\x00\x00\x00\x03\x00\x07\x01\x2a\x01\x83ann\x04\xff"
	plainValues   = "\xc0\x2a\x03ann"

	oneBucket = "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	// offsetsOneAndNine is one array container.
	offsetsOneAndNine = "\x3a\x30\x00\x00\x01\x00\x00\x00\x00\x00\x01\x00\x10\x00\x00\x00\x01\x00\x09\x00"
	// runsOfOneAndNine is the same as runs, which Redis keeps even where they are not the shortest form.
	runsOfOneAndNine = "\x3b\x30\x00\x00\x01\x00\x00\x01\x00\x02\x00\x01\x00\x00\x00\x09\x00\x00\x00"
)

func roaringValue(length int, data string) string {
	return encoded(typeRoaring, func(e *codec.Encoder) {
		e.Length(length)
		e.PlainString([]byte(data))
	})
}

func keyed(body string) string { return body[:1] + "\x01k" + body[1:] }

var ann = hash("5=42 name=ann")

const badRoaring = "malformed Roaring bitmap"

// soundNewer has values that need nothing else in a file.
var soundNewer = map[string]table.Item{
	"\x1d\x00" + packedNames + packedValues:           ann,
	"\x1d\x01\x02\x015\x04name" + packedValues:        ann,
	"\x1f\x00" + packedNames + plainValues:            ann,
	"\x1f\x01\x02\x015\x04name" + plainValues:         ann,
	"\x1f\x01\x01\x00\x00":                            hash("="),
	roaringValue(2, oneBucket+offsetsOneAndNine):      text("\x40\x40"),
	roaringValue(3, oneBucket+runsOfOneAndNine):       text("\x40\x40\x00"),
	roaringValue(20_000, oneBucket+offsetsOneAndNine): text("\x40\x40" + strings.Repeat("\x00", 19_998)),
	roaringValue(2, string(make([]byte, 8))):          text("\x00\x00"),
	roaringValue(0, string(make([]byte, 8))):          text(""),
}

var referringToSeven = []string{"\x1e" + packedValues, "\x20\x07" + plainValues}

var malformedNewer = map[string]string{
	"\x1f\x02":                                                 "unknown form 2",
	"\x1f\x01\x00":                                             "has no fields",
	"\x1f\x01" + huge + "\x01a":                                "EOF",
	"\x1f\x01\x01" + huge + "abc":                              "EOF",
	"\x1f\x01\x02\x01a\x01a" + plainValues:                     `duplicate field or member "a"`,
	"\x1f\x00" + spoil(packedNames, 5, 3) + plainValues:        codec.BadPacked,
	"\x1d\x01\x01\x01a" + packedValues:                         "more or fewer values",
	"\x1d\x01\x03\x01a\x01b\x01c" + packedValues:               "more or fewer values",
	"\x1d\x01\x01\x01a\x07\x07\x00\x00\x00\x00\x00\xff":        codec.BadPacked,
	blob(typeTemplatedListpackRef, soundPack):                  codec.BadPacked,
	referringToSeven[0]:                                        "template 7 is not defined",
	referringToSeven[1]:                                        "template 7 is not defined",
	roaringValue(1, oneBucket+offsetsOneAndNine):               "bits past its end",
	roaringValue(2, ""):                                        badRoaring,
	roaringValue(2, oneBucket[:10]):                            badRoaring,
	roaringValue(2, oneBucket+offsetsOneAndNine+"x"):           badRoaring,
	roaringValue(2, oneBucket+offsetsOneAndNine[:19]):          badRoaring,
	roaringValue(2, spoil(oneBucket, 0, 0)+offsetsOneAndNine):  badRoaring,
	roaringValue(2, spoil(oneBucket, 0, 2)+offsetsOneAndNine):  badRoaring,
	roaringValue(2, spoil(oneBucket, 8, 1)+offsetsOneAndNine):  badRoaring,
	roaringValue(2, oneBucket+spoil(offsetsOneAndNine, 16, 9)): badRoaring,
}

func TestEveryKnownVersionLoadsFromAFileAndFromAPayload(t *testing.T) {
	for name, headers := range map[string][]string{
		"redis-8.8": {"REDIS0015", "REDIS0016", "REDIS0017"}, "valkey-9.1": {"VALKEY081"},
	} {
		file := testdata(t, name)
		for _, header := range headers {
			newer := header + string(file[headerLen:len(file)-checksumLen]) + string(make([]byte, checksumLen))
			assert.Equal(t, load(t, file).described(), load(t, []byte(newer)).described(), header)
		}
	}
	for version, known := range map[uint16]bool{15: true, 16: true, 17: true, 18: false, 79: false, 80: true, 81: true, 82: false} {
		_, err := ReadPayload(payloadIn(version, "\x00\x01v"), defaults)
		assert.Equal(t, known, err == nil, version)
	}
}

func TestTemplatedHashesAndRoaringBitmapsLoad(t *testing.T) {
	for body, want := range soundNewer {
		item, err := ReadPayload(payloadOf(body), defaults)
		require.NoError(t, err, "%q", body)
		assert.Equal(t, describe(want), describe(item), "%q", body)
		assert.Equal(t, describe(want), describe(load(t, []byte(fileOf(keyed(body))))["k"]), "%q", body)
	}
}

func TestHashesShareTheTemplatesOfTheirFile(t *testing.T) {
	const otherTemplate = "\xf2\x81\xff\xff\xff\xff\xff\xff\xff\xfe\x01\x01x"
	file := fileOf(templateSeven + otherTemplate + keyed(referringToSeven[0]) +
		"\xfe\x03" + keyed(referringToSeven[1]) + "\x20\x01o" + otherTemplate[1:10] + "\x01y")
	got := dataset{}
	_, err := Read(iotest.OneByteReader(strings.NewReader(file)), defaults, got.keep)
	require.NoError(t, err)
	assert.Equal(t, dataset{"k": ann, "3/k": ann, "3/o": hash("x=y")}.described(), got.described())

	require.ErrorContains(t, readError(fileOf(templateSeven+templateSeven)), "template 7 is defined twice")
	for at := range file {
		require.ErrorContains(t, readError(file[:at]), "unexpected EOF")
	}
}

func TestARoaringBitmapLoadsAsTheStringWithItsBits(t *testing.T) {
	r := seeded.Rand(t)
	items := []table.Item{bits(0, math.MaxUint32)}
	for range 20 {
		items = append(items, patchwork(r, 8, 30_000))
	}
	for _, want := range items {
		b := str.BitmapOf(want.Object)
		data, err := b.ToRoaring()
		require.NoError(t, err)
		got, err := ReadPayload(payloadOf(roaringValue(b.Len(), oneBucket+string(data))), defaults)
		require.NoError(t, err)
		require.Equal(t, describe(want), describe(got))
	}
}

const twoCounters = "\x03\x00\x00\x00\x00\x00\x00\x00"

var sizedCountMin = moduleValue(sizedCountMinID, 2, 1, 3, 4, twoCounters)

func TestACountMinSketchThatStatesTheUsualCounterSizeLoads(t *testing.T) {
	want := load(t, []byte(fileOf(keyed(moduleValue(countMinID, 2, 1, 3, twoCounters)))))
	assert.Equal(t, want.described(), load(t, []byte(fileOf(keyed(sizedCountMin)))).described())
}

func TestMalformedTemplatesAndRoaringBitmapsAreRefusedAndCostLittle(t *testing.T) {
	for body, want := range malformedNewer {
		assert.Less(t, heaptest.AllocatedBy(func() {
			_, err := ReadPayload(payloadOf(body), defaults)
			assert.ErrorContains(t, err, want, "%q", body)
		}), 64<<10, "%q", body)
	}
}

func TestAdmitHearsOfWhatTemplatesAndRunsExpandTo(t *testing.T) {
	const limit = 100_000
	errFull, o := errors.New("full"), defaults
	o.Admit = func(total int) error {
		if total > limit {
			return errFull
		}
		return nil
	}
	var templates, keys strings.Builder
	for id := range 2000 {
		fmt.Fprintf(&templates, "\xf2\x80%s\x01\x01a\x00\x01k\x01v", binary.BigEndian.AppendUint32(nil, uint32(id)))
		keys.WriteString(keyed("\x1f\x01\x01" + blob(0, strings.Repeat("n", 1000))[1:] + "\x01v"))
	}
	stripes := bitmap.FromBytes(bytes.Repeat(append(bytes.Repeat([]byte{0xff}, 4096), make([]byte, 4096)...), 100))
	runs, err := stripes.ToRoaring()
	require.NoError(t, err)
	require.Less(t, len(runs), 2000)
	longName := "\xf2\x07\x01" + blob(0, strings.Repeat("n", limit*3/5))[1:]

	for name, c := range map[string]struct {
		records string
		want    error
	}{
		"many small templates":           {templates.String(), errFull},
		"a long name":                    {longName, nil},
		"a long name and its copy":       {longName + keyed("\x20\x07\x01v"), errFull},
		"a few bytes of runs":            {keyed(roaringValue(stripes.Len(), oneBucket+string(runs))), errFull},
		"templates that end with a hash": {keys.String(), nil},
	} {
		_, err := Read(strings.NewReader(fileOf(c.records)), o, ignore)
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestTheVersionDecidesWhatALackedTypeIsCalled(t *testing.T) {
	for _, c := range []struct {
		version    uint16
		body, want string
	}{
		{15, "\x1c", "array"},
		{15, "\x21\x01", "GCRA rate limiter"},
		{17, "\x24\x01", "GCRA rate limiter"},
		{17, "\x22", "set with expiring members"},
		{17, "\x23", "set with expiring members"},
		{17, roaringValue(bitmap.MaxLen+1, ""), "Roaring bitmap of 536870913 bytes"},
		{17, moduleValue(sizedCountMinID, 2, 1, 3, 2, "four"), "Count-Min sketch with CELL_SIZE 2"},
		{81, "\x1b", "Valkey's type 27"},
		{81, "\x17\x01", "path hash"},
		{81, "\x18", "Valkey's type 24"},
		{81, "\x1f\x01\x01\x01a\x01b", "Valkey's type 31"},
		{81, roaringValue(0, string(make([]byte, 8))), "Valkey's type 33"},
	} {
		header := fmt.Sprintf("REDIS%04d", c.version)
		if codec.IsValkey(int(c.version)) {
			header = fmt.Sprintf("VALKEY%03d", c.version)
		}
		require.ErrorContains(t, readError(header+keyed(c.body)), `key "k" in database 0: unsupported type: `+c.want)
		_, err := ReadPayload(payloadIn(c.version, c.body), defaults)
		require.ErrorContains(t, err, "unsupported type: "+c.want)
	}
	_, err := ReadPayload(payloadOf("\xf1\x00\x01v"), defaults)
	assert.ErrorContains(t, err, "unsupported type: value that BLESS protects")
}
