package rdb

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Each file in testdata is named after the server that wrote it. That of Redis 6.2 has no
// checksum, that of 7.0 has idle times and that of 8.8 has frequencies.
func TestFilesOfRedisAndValkeyLoad(t *testing.T) {
	var lengths strings.Builder
	for _, n := range []int{63, 64, 300, 4095, 4096, 16378, 16384} {
		fmt.Fprintf(&lengths, "%d=%s ", n, strings.Repeat("y", n))
	}
	wide := strings.Repeat("x", 70)
	want := dataset{
		"empty": text(""), "int8": text("-128"), "int16": text("32767"), "int32": text("-2147483648"), "padded": text("007"),
		"session": {Bytes: []byte("token"), Expiry: farOff}, "3/other": text("db"),
		"sparse": bits(1, 524288, 2999999), "text": text(strings.Repeat("the quick brown fox ", 100)),
		"ints16": set("-3 1 2"), "ints32": set("1 70000"), "ints64": set("-1 77000000000000001"),
		"words": set("a b 12"), "many": set(numbered("m%d", 130)),
		"numbers": hash("a=0 b=12 c=13 d=127 e=-128 f=4095 g=-4096 h=32767 i=-8388608 j=2147483647 k=-9223372036854775808 7=x"),
		"wide":    hash("short=s long=" + wide), "lengths": hash(lengths.String()),
	}
	for _, name := range []string{"redis-6.2", "redis-7.0"} {
		assert.Equal(t, want.described(), load(t, testdata(t, name)).described(), name)
	}
	maps.Copy(want, dataset{
		"timed":     hash("a=1@4102444800005 b=2 c=3@4102444800000"),
		"timedwide": hash("a=1@4102444800005 b=2 c=" + wide + "@4102444800000"),
	})
	for _, name := range []string{"redis-8.8", "valkey-9.1"} {
		assert.Equal(t, want.described(), load(t, testdata(t, name)).described(), name)
	}
}

func TestFiltersOfRedisBloomLoad(t *testing.T) {
	s := load(t, testdata(t, "redisbloom"))
	guard, cart := s["guard"].Object.(bloomfilter.Value), s["cart"].Object.(cuckoofilter.Value)
	assert.Equal(t, []int{496, 700, 3}, []int{guard.Len(), guard.Capacity(), len(guard.Links())})
	assert.Equal(t, []int{399, 1, 3}, []int{cart.Info().Items, cart.Info().Deletes, cart.Info().Tables})
	for i := range 10 {
		assert.True(t, guard.Contains(fmt.Appendf(nil, "u%d", 490+i)))
		assert.False(t, guard.Contains(fmt.Appendf(nil, "u%d", 500+i)))
		assert.Equal(t, i != 3, cart.Contains(fmt.Appendf(nil, "u%d", i)))
	}
	assert.Zero(t, s["guard:fixed"].Object.(bloomfilter.Value).Expansion())
}

func TestACompactFileOfTheFirstVersionLoads(t *testing.T) {
	assert.Equal(t, firstCompact(t).described(), load(t, testdata(t, "bitloom-compact")).described())
}

func firstCompact(t *testing.T) dataset {
	t.Helper()
	s := smallValues(t)
	s["mixed"] = text(string(make([]byte, 10*bitmap.ChunkLen)) + strings.Repeat("\xff", bitmap.ChunkLen) + strings.Repeat("dense", 200))
	return s
}

const (
	someModule = "\x81\x00\x10\x83\x10\x51\x87\x20\x01" // ABCDEFGHI, version 1
	allFields  = "\x01\x05\x02\x05\x03four\x04eight...\x05\x02ab\x00"
)

func TestOldAndRareRecordsLoad(t *testing.T) {
	for file, want := range map[string]table.Item{
		"REDIS0003\x00\x01k\x01v\xff":                                               text("v"),
		fileOf("\xfd\x02\x00\x00\x00\x00\x01k\x01v"):                                {Bytes: []byte("v"), Expiry: 2000},
		fileOf("\xfc" + string(make([]byte, 8)) + "\x00\x01k\x01v"):                 {Bytes: []byte("v"), Expiry: 1},
		fileOf("\xf4\x01\x01\x00\xf8\x41\x00\xf9\xff\x00\x01k\x01v"):                text("v"),
		fileOf("\x02\x01e\x00\x00\x01k\x01v"):                                       text("v"),
		fileOf("\x09\x01k\x0e\x02\x01a\x01\x02b..\x01c\x01\x00d\xff"):               hash("a=b c=d"),
		fileOf("\x09\x01k\x0b\xfe\x01a\xfe\x01\x00\x00\x00\x00b\xff"):               hash("a=b"),
		fileOf("\x16\x01k\x02\x05\x01a\x01b\x00\x01c\x01d"):                         hash("a=b@5 c=d"),
		fileOf("\x17\x01k\x0d\x0d\x00\x00\x00\x03\x00\x01\x01\x02\x01\x05\x01\xff"): hash("1=2@5"),
	} {
		assert.Equal(t, dataset{"k": want}.described(), load(t, []byte(file)).described(), "%q", file)
	}
}

func TestAuxiliaryFieldsAndModuleDataAreReported(t *testing.T) {
	o, heard := defaults, map[string]string{}
	o.Aux = func(name, value string) { heard[name] = value }
	_, err := Read(strings.NewReader(fileOf("\xfa\x04bits\xc0\x40\xf7"+someModule+"\x02\x02"+allFields)), o, ignore)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"bits": "64", ModuleAux: "ABCDEFGHI"}, heard)
}

func TestWhatBitloomLacksIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		fileOf("\xfe\x02\x1c\x05queue"):                       `at offset 18: key "queue" in database 2: unsupported type: array`,
		fileOf("\x22\x01k"):                                   `key "k" in database 0: unsupported type: set with expiring members`,
		fileOf("\x07\x01k" + someModule):                      `key "k" in database 0: unsupported type: module type ABCDEFGHI, version 1`,
		fileOf("\xf3\x01name" + allFields + "\x00\x01k\x01v"): `key "k" in database 0: unsupported type: value with a module's metadata`,
		fileOf("\xf6\x01f"):                                   "function from a release candidate",
		fileOf("\x63\x01k"):                                   `key "k" in database 0: unknown type 99`,
		"VALKEY080\xf3":                                       "unfinished import",
		fileOf("\xf1\x00\x01k\x01v"):                          `key "k" in database 0: unsupported type: value that BLESS protects from eviction`,
		"VALKEY081\xf2":                                       "forkless sync",
		"VCS\x01\x01\x00\x01\x04\x22":                         "save it again with rdbcompression yes",
		"REDIS0018":                                           "unknown RDB version 18",
		"VALKEY082":                                           "unknown RDB version 82",
		"*2\r\n$6\r\nSELECT":                                  "not an RDB file",
	} {
		require.ErrorContains(t, readError(file), want)
	}
	assert.ErrorContains(t, readError(fileOf("\x07\x01k"+moduleValue(codec.ModuleTag("TSDB-TYPE", 0))[1:])), "module type TSDB-TYPE, version 0")
}

func TestReadStopsAtTheEndOfTheFileHoweverItArrives(t *testing.T) {
	want := smallValues(t)
	file, got := want.file(t, true), dataset{}
	consumed, err := Read(iotest.OneByteReader(bytes.NewReader(file)), defaults, got.keep)
	require.NoError(t, err)
	assert.EqualValues(t, len(file), consumed)
	assert.Equal(t, want.described(), got.described())

	consumed, err = Read(strings.NewReader(string(file)+"*1\r\n$4\r\nPING\r\n"), defaults, ignore)
	require.NoError(t, err)
	assert.EqualValues(t, len(file), consumed)
}

func TestEveryCutAndEveryChangedByteIsAnErrorWithAnOffset(t *testing.T) {
	file := smallValues(t).file(t, true)
	for at := range file {
		require.ErrorContains(t, readError(string(file[:at])), "unexpected EOF")
		damaged := bytes.Clone(file)
		damaged[at] ^= 1 << (at % 8)
		require.ErrorContains(t, readError(string(damaged)), "at offset ", "byte %d", at)
	}
}

func TestErrorsOfTheCallerAreWrapped(t *testing.T) {
	errStop, file := errors.New("stop"), smallValues(t).file(t, false)
	_, err := Read(bytes.NewReader(file), defaults, func(Entry) error { return errStop })
	require.ErrorIs(t, err, errStop)
	_, err = Read(iotest.ErrReader(errStop), defaults, ignore)
	require.ErrorIs(t, err, errStop)
}

func TestAdmitStopsALargeValueBeforeItIsBuilt(t *testing.T) {
	const limit = 100_000
	errFull := errors.New("full")
	o := defaults
	o.Admit = func(total int) error {
		if total > limit {
			return errFull
		}
		return nil
	}
	dense := noise(1, 2<<20)
	s := dataset{
		"dense": text(dense), "compact": text(dense + string(make([]byte, 2*len(dense)))),
		"set": set(numbered("member:%d", 40_000)), "field": hash("a=" + strings.Repeat("x", 2<<20)),
	}
	s["bloom"], s["cuckoo"] = filters(t, 2<<20, 1000)
	for key, item := range s {
		file := dataset{key: item}.file(t, true)
		consumed, err := Read(bytes.NewReader(file), o, ignore)
		require.ErrorIs(t, err, errFull, key)
		assert.Less(t, int(consumed), len(file)/5, key)
	}
}
