package rdb

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/pkg/ids"
)

func dictOf(tb testing.TB, names ...string) table.Item {
	tb.Helper()
	dict := ids.New()
	for _, name := range names {
		_, err := dict.Assign([]byte(name))
		require.NoError(tb, err)
	}
	return table.Item{Object: iddict.Value{Dict: dict}}
}

// idsIn lists a dictionary, and checks that its index agrees.
func idsIn(tb testing.TB, dict iddict.Value) (names []string) {
	tb.Helper()
	for offset := range uint32(dict.Len()) {
		name, named := dict.AppendName(nil, offset)
		if !named {
			name = []byte("(forgotten)")
		} else if got, found := dict.Offset(name); !found || got != offset {
			require.Failf(tb, "wrong offset", "%q has %d, not %d", name, got, offset)
		}
		names = append(names, string(name))
	}
	return names
}

func TestDictionariesLoadAsTheyWereWritten(t *testing.T) {
	many := strings.Fields(numbered("user:%d", 30_000))
	for i := range 50 {
		many = append(many, noise(byte(i), ids.MaxIDLen-i))
	}
	for _, names := range [][]string{{""}, {"a", "", "\x00\xff"}, many} {
		for _, compress := range []bool{false, true} {
			file := dataset{"k": dictOf(t, names...)}.file(t, false, func(w *Writer) { w.SetCompression(compress) })
			assert.Equal(t, names, idsIn(t, load(t, file)["k"].Object.(iddict.Value)))
		}
	}
}

func TestOnlyADictionaryThatHasForgottenIsWrittenInVersionTwo(t *testing.T) {
	item := dictOf(t, "a", "7")
	for _, want := range []string{moduleValue(dictID, 2, "\x01a\x017"), moduleValue(dictID+1, 2, "\x81\x08\x017")} {
		var payload bytes.Buffer
		require.NoError(t, WritePayload(&payload, item))
		assert.Equal(t, want, payload.String()[:len(want)])
		item.Object.(iddict.Value).Forget([]byte("a"))
	}
}

func TestADictionaryAsksForItsMemoryAsItLoads(t *testing.T) {
	var payload bytes.Buffer
	require.NoError(t, WritePayload(&payload, dictOf(t, strings.Fields(numbered("%d", 100_000))...)))
	assert.Less(t, heaptest.AllocatedBy(func() {
		_, err := ReadPayload(payload.Bytes(), Options{Settings: defaults.Settings, Admit: pagedtest.AdmitUpTo(50_000)})
		require.Error(t, err)
	}), 1<<20)
}

var malformedDicts = map[string]string{
	"no ids":             moduleValue(dictID, 0),
	"too many ids":       moduleValue(dictID, 1<<32+1, "\x01a"),
	"missing ids":        moduleValue(dictID, 1<<32, "\x01a"),
	"an id too many":     moduleValue(dictID, 1, "\x01a\x01b"),
	"a block too many":   moduleValue(dictID, 1, "\x01a", "\x01b"),
	"an empty block":     moduleValue(dictID, 1, "", "\x01a"),
	"a long block":       moduleValue(dictID, 1, string(make([]byte, dictBlockLen+1))),
	"a repeated id":      moduleValue(dictID, 2, "\x01a", "\x01a", "\x01b"),
	"half an id":         moduleValue(dictID, 1, "\x02a"),
	"half a length":      moduleValue(dictID, 1, "\x80"),
	"the widest length":  moduleValue(dictID, 1, strings.Repeat("\xff", 9)+"\x01"),
	"a long id":          moduleValue(dictID, 1, "\x81\x08"+string(make([]byte, ids.MaxIDLen+1))),
	"a later version":    moduleValue(dictID+2, 1, "\x01a"),
	"a gap in version 1": moduleValue(dictID, 1, "\x81\x08"),
	"a gap too many":     moduleValue(dictID+1, 1, "\x01a\x81\x08"),
	"a longer gap":       moduleValue(dictID+1, 1, "\x82\x08"),
}

func TestMalformedDictionariesAreRefusedAndCostLittle(t *testing.T) {
	item, err := ReadPayload(payloadOf(moduleValue(dictID, 3, "\x01a\x00", "\x02bc")), defaults)
	require.NoError(t, err)
	require.Equal(t, []string{"a", "", "bc"}, idsIn(t, item.Object.(iddict.Value)))
	for name, body := range malformedDicts {
		assert.Less(t, heaptest.AllocatedBy(func() { _, err = ReadPayload(payloadOf(body), defaults) }), 64<<10, name)
		assert.ErrorContains(t, err, "at offset ", name)
	}
}

func FuzzDictionary(f *testing.F) {
	f.Add(moduleValue(dictID, 3, "\x01a\x00", "\x02bc"))
	f.Add(moduleValue(dictID+1, 3, "\x017\x81\x08", "\x02bc"))
	for _, body := range malformedDicts {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		item, _ := ReadPayload(payloadOf(body), defaults)
		if dict, ok := item.Object.(iddict.Value); ok {
			again := load(t, dataset{"k": item}.file(t, false))["k"]
			require.Equal(t, idsIn(t, dict), idsIn(t, again.Object.(iddict.Value)))
		}
	})
}
