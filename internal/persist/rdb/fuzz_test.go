package rdb

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// A checksum of zero is not checked, which lets changed inputs get past it.

func requireWrittenAsItLoads(t *testing.T, s dataset) {
	t.Helper()
	for _, compact := range []bool{false, true} {
		require.Equal(t, s.described(), load(t, s.file(t, compact)).described())
	}
}

// soundStream returns the tag and body of a stream with every part that a stream can have.
func soundStream(tb testing.TB) string {
	tb.Helper()
	s, id := stream.New(stream.DefaultWindow), stream.ID{Millis: 1}
	s.Add(id, [][]byte{[]byte("a"), []byte("1")}, stream.NodeLimits{})
	s.Remember([]byte("p"), []byte("i"), id)
	g := s.AddGroup([]byte("g"), id, 1)
	consumer, _ := g.Join([]byte("c"), 7)
	g.SetPending(id, stream.Delivery{Consumer: consumer.Name, Time: 7, Count: 1})
	g.SetPending(stream.ID{Seq: 1}, stream.Delivery{Released: true})
	var payload strings.Builder
	require.NoError(tb, WritePayload(&payload, table.Item{Object: s}))
	return payload.String()[:payload.Len()-2-checksumLen]
}

func FuzzAPayloadIsRefusedOrWrittenAsItLoads(f *testing.F) {
	for _, body := range slices.Concat(sound, slices.Collect(maps.Values(malformed)),
		slices.Collect(maps.Keys(soundZsets)), slices.Collect(maps.Values(malformedZsets)),
		slices.Collect(maps.Keys(soundLists)), slices.Collect(maps.Keys(soundNewer)), slices.Collect(maps.Keys(malformedNewer))) {
		f.Add(body)
	}
	f.Add(sizedCountMin)
	f.Add(soundTDigest)
	f.Add(soundStream(f))
	for _, item := range smallValues(f) {
		var payload strings.Builder
		require.NoError(f, WritePayload(&payload, item))
		f.Add(payload.String())
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, version := range []uint16{newestVersion, 81} {
			if item, err := ReadPayload(payloadIn(version, body), defaults); err == nil {
				requireWrittenAsItLoads(t, dataset{"k": item})
			}
		}
	})
}

func FuzzAFileIsRefusedOrWrittenAsItLoads(f *testing.F) {
	for name := range strings.FieldsSeq("redis-6.2 redis-7.0 redis-8.8 valkey-9.1 valkey-9.1-zsets sketches bitloom-compact") {
		file := testdata(f, name)
		f.Add(file[:len(file)-checksumLen])
	}
	f.Add([]byte(fileOf("\xf7" + someModule + allFields + "\xf3\x01name\x00\x00\x01k\x01v")))
	f.Add([]byte(fileOf("\xf5\x0d#!lua name=a\n" + keyed(soundTDigest) + keyed(soundStream(f)))))
	for body := range soundLists {
		f.Add([]byte(fileOf("\xfe\x01\xfb\x01\x01\xfd\x01\x02\x03\x04\xf8\x01\xf9\x01" + body[:1] + "\x01k" + body[1:])))
	}
	for _, body := range slices.Concat(referringToSeven, slices.Collect(maps.Keys(soundNewer))) {
		f.Add([]byte(fileOf(templateSeven + keyed(body))))
	}
	f.Fuzz(func(t *testing.T, start []byte) {
		file, s := slices.Concat(start, make([]byte, checksumLen)), dataset{}
		consumed, err := Read(bytes.NewReader(file), defaults, func(e Entry) error {
			e.DB, e.Key = 0, []byte(strconv.Itoa(len(s)))
			return s.keep(e)
		})
		require.LessOrEqual(t, consumed, int64(len(file)))
		_, inPieces := Read(iotest.OneByteReader(bytes.NewReader(file)), defaults, ignore)
		if require.Equal(t, err == nil, inPieces == nil); err != nil {
			require.ErrorContains(t, err, "at offset ")
		} else {
			requireWrittenAsItLoads(t, s)
		}
	})
}
