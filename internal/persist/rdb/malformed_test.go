package rdb

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

// encoded returns a value of the given type, of which write writes the rest.
func encoded(kind byte, write func(*codec.Encoder)) string {
	var (
		out strings.Builder
		e   codec.Encoder
	)
	e.StartPayload(&out, codec.Format{})
	e.Byte(kind)
	write(&e)
	_ = e.Finish() // a builder never fails
	return out.String()[:out.Len()-checksumLen]
}

// blob returns a value of the given type that is one string.
func blob(kind byte, data string) string {
	return encoded(kind, func(e *codec.Encoder) { e.PlainString([]byte(data)) })
}

// moduleValue takes fields of the types int, float64 and string.
func moduleValue(id codec.Tag, fields ...any) string {
	return encoded(codec.TypeModule, func(e *codec.Encoder) {
		e.Number(uint64(id))
		for _, field := range fields {
			switch field := field.(type) {
			case int:
				e.Unsigned(uint64(field))
			case float64:
				e.Double(field)
			case string:
				e.StringField()
				e.PlainString([]byte(field))
			}
		}
		e.EndModule()
	})
}

func bloomValue(links, flags int, rate float64, bits int) string {
	return moduleValue(bloomID, 0, links, flags, 2, 5, rate, 7, 9.6, bits, 0, "8 bytes.", 0)
}

const (
	huge         = "\x80\x1f\xff\xff\xff"
	soundZiplist = "\x11\x00\x00\x00\x0d\x00\x00\x00\x02\x00\x00\x01a\x03\x01b\xff"
	soundPack    = "\x0d\x00\x00\x00\x02\x00\x81a\x02\x81b\x02\xff"
	soundIntset  = "\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x02\x00"
)

func spoil(data string, at int, b byte) string { return data[:at] + string([]byte{b}) + data[at+1:] }

// sound has the values of which malformed has variations.
var sound = []string{
	blob(typeHashZiplist, soundZiplist), blob(typeHashListpack, soundPack), blob(typeSetIntset, soundIntset),
	"\x00\xc3\x04\x04\x00a\x20\x00", bloomValue(1, 5, 0.01, 64), moduleValue(cuckooID, 1, 2, 0, 0, 2, 20, 1, 2, "four"),
	moduleValue(compactID, 1000, 1, "\x01\x00\x02\x00", 0),
}

var malformed = map[string]string{
	"a long string":           "\x00" + huge + "abc",
	"too long a string":       "\x00\x80\x20\x00\x00\x09",
	"a long expansion":        "\x00\xc3\x02" + huge + "\x00a",
	"long tokens":             "\x00\xc3" + huge + "\x04\x00a",
	"too many tokens":         "\x00\xc3\x04\x03\x00a\x20\x00",
	"a copy from nowhere":     "\x00\xc3\x04\x04\x00a\x20\x01",
	"half a token":            "\x00\xc3\x03\x04\x00a\x20\x00",
	"an unknown encoding":     "\x00\xc4",
	"many members":            "\x02" + huge + "\x01a",
	"a long member":           "\x02\x01" + huge,
	"a repeated member":       "\x02\x02\x011\xc0\x01",
	"a repeated field":        "\x04\x02\x01a\x01b\x01a\x01c",
	"no fields":               "\x04\x00",
	"a late field expiry":     "\x18\xff\xff\xff\xff\xff\xff\x00\x00\x01\x02\x01a\x01b",
	"an expiry that is text":  blob(typeDraftTimedListpack, "\x0e\x00\x00\x00\x03\x00\x01\x01\x02\x01\x81x\x02\xff"),
	"an intset's width":       blob(typeSetIntset, spoil(soundIntset, 0, 3)),
	"an intset's count":       blob(typeSetIntset, spoil(soundIntset, 7, 0x7f)),
	"an intset's order":       blob(typeSetIntset, spoil(soundIntset, 8, 3)),
	"a ziplist's size":        blob(typeHashZiplist, spoil(soundZiplist, 0, 0x12)),
	"a ziplist's tail":        blob(typeHashZiplist, spoil(soundZiplist, 4, 0x0a)),
	"a ziplist's count":       blob(typeHashZiplist, spoil(soundZiplist, 8, 4)),
	"a ziplist's back length": blob(typeHashZiplist, spoil(soundZiplist, 13, 2)),
	"a ziplist's encoding":    blob(typeHashZiplist, spoil(soundZiplist, 11, 0xc1)),
	"a listpack's size":       blob(typeHashListpack, spoil(soundPack, 0, 0x0e)),
	"a listpack's count":      blob(typeHashListpack, spoil(soundPack, 4, 4)),
	"a listpack's back":       blob(typeHashListpack, spoil(soundPack, 8, 3)),
	"a listpack's element":    blob(typeHashListpack, spoil(soundPack, 9, 0xf0)),
	"a listpack's end":        blob(typeHashListpack, spoil(soundPack, 12, 0)),
	"a listpack's repeat":     blob(typeSetListpack, spoil(soundPack, 10, 'a')),
	"a field without a value": blob(typeHashListpack, "\x09\x00\x00\x00\x01\x00\x01\x01\xff"),
	"a zipmap's count":        blob(typeHashZipmap, "\x02\x01a\x01\x00b\xff"),
	"a zipmap's padding":      blob(typeHashZipmap, "\x01\x01a\x01\x09b\xff"),
	"many links":              bloomValue(math.MaxUint32, 5, 0.01, 64),
	"a wide field":            bloomValue(1, 1<<32|5, 0.01, 64),
	"32-bit hashes":           bloomValue(1, 1, 0.01, 64),
	"an error rate":           bloomValue(1, 5, math.NaN(), 64),
	"many bits":               bloomValue(1, 5, 0.01, 1<<42),
	"many buckets":            moduleValue(cuckooID, 1, 1<<38, 0, 0, 2, 20, 1, 1<<38, "four"),
	"a table's buckets":       moduleValue(cuckooID, 1, 2, 0, 0, 2, 20, 1, 4, "four"),
	"no kicks":                moduleValue(cuckooID, 1, 2, 0, 0, 2, 0, 1, 2, "four"),
	"a field too many":        moduleValue(cuckooID, 1, 2, 0, 0, 2, 20, 1, 2, "four", 0),
	"a short compact bitmap":  moduleValue(compactID, 10, 0),
	"a chunk past the end":    moduleValue(compactID, 1000, 3, "\x01\x00", 0),
	"an offset past the end":  moduleValue(compactID, 1000, 1, "\x40\x1f", 0),
	"a repeated offset":       moduleValue(compactID, 1000, 1, "\x01\x00\x01\x00", 0),
	"half an offset":          moduleValue(compactID, 1000, 1, "\x01", 0),
	"a short dense chunk":     moduleValue(compactID, 1000, 2, "\x01", 0),
}

func TestMalformedValuesAreRefusedAndCostLittle(t *testing.T) {
	for _, body := range sound {
		_, err := ReadPayload(payloadOf(body), defaults)
		require.NoError(t, err, "%q", body)
	}
	for name, body := range malformed {
		assert.Less(t, heaptest.AllocatedBy(func() {
			_, err := ReadPayload(payloadOf(body), defaults)
			assert.ErrorContains(t, err, "at offset ", name)
		}), 64<<10, name)
	}
}
