package rdb

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/list"
)

func elementsIn(t *testing.T, payload []byte) (elements []string) {
	t.Helper()
	item, err := ReadPayload(payload, defaults)
	require.NoError(t, err)
	for element := range item.Object.(*list.List).All {
		elements = append(elements, string(element))
	}
	return elements
}

var (
	zippedNode, packedNode = blob(0, soundZiplist)[1:], blob(nodeListpack, soundPack)
	emptyNode              = blob(nodeListpack, "\x07\x00\x00\x00\x00\x00\xff")
	soundLists             = map[string]string{
		"\x01\x03\x01a\xc0\xff\x01a":                                 "a -1 a",
		"\x0a" + zippedNode:                                          "a b",
		"\x0e\x02" + zippedNode + zippedNode:                         "a b a b",
		"\x12\x03" + packedNode + emptyNode + blob(nodeElement, "c"): "a b c",
	}
)

func TestEveryFormOfListLoads(t *testing.T) {
	for body, want := range soundLists {
		assert.Equal(t, strings.Fields(want), elementsIn(t, payloadOf(body)), "%q", body)
	}
}

func TestAListpackTakenInRunsIsReadAndRefusedAsItIsOneByOne(t *testing.T) {
	r := seeded.Rand(t)
	for round := range 300 {
		count, longest := r.IntN(600), 1+r.IntN(63)
		pack := le.AppendUint16(make([]byte, 4), uint16(count))
		for range count {
			if text := noise(byte(r.Int()), r.IntN(longest+1)); r.IntN(20) > 0 {
				pack = append(append(append(pack, 0x80|byte(len(text))), text...), byte(1+len(text)))
			} else {
				pack = append(pack, byte(r.IntN(0x80)), 1)
			}
		}
		pack = append(pack, 0xff)
		if le.PutUint32(pack, uint32(len(pack))); round%2 == 1 {
			pack[r.IntN(len(pack))] ^= 1 << r.IntN(8)
		}

		var want, got []string
		sound, built := codec.Listpack(pack, func(element []byte) { want = append(want, string(element)) }), list.NewBuilder()
		require.Equal(t, sound, codec.ListpackInRuns(pack, built.Add, built.AddListpackRun))
		require.True(t, sound || round%2 == 1)
		l := built.Finish()
		l.Walk(list.Right, 0, l.Len(), func(element []byte) bool { got = append(got, string(element)); return true })
		if slices.Reverse(got); sound {
			require.Equal(t, want, got)
		}
	}
}

func TestAListIsWrittenAsItWillLoad(t *testing.T) {
	want := append(strings.Fields(numbered("%d ", 3000)), "", "007", noise(1, 300_000), strings.Repeat("ab", 9000))
	l := new(list.List)
	for _, element := range want {
		l.Push(list.Right, []byte(element))
	}
	var payload bytes.Buffer
	require.NoError(t, WritePayload(&payload, table.Item{Object: l}))
	assert.Equal(t, want, elementsIn(t, payload.Bytes()))

	tight := defaults
	tight.Admit = func(int) error { return memory.ErrFull }
	_, err := ReadPayload(payload.Bytes(), tight)
	assert.ErrorIs(t, err, memory.ErrFull)
}

func TestMalformedListsAreRefusedAndCostLittle(t *testing.T) {
	for name, body := range map[string]string{
		"no elements":         "\x01\x00",
		"many elements":       "\x01" + huge + "\x01a",
		"a long element":      "\x01\x01" + huge,
		"many nodes":          "\x12" + huge + blob(nodeListpack, soundPack),
		"an unknown node":     "\x12\x01" + blob(3, soundPack),
		"an empty string":     "\x12\x01" + blob(nodeListpack, ""),
		"a listpack's count":  "\x12\x01" + blob(nodeListpack, spoil(soundPack, 4, 4)),
		"a listpack's length": "\x12\x01" + blob(nodeListpack, spoil(soundPack, 9, 0xf0)),
		"a ziplist's tail":    blob(typeListZiplist, spoil(soundZiplist, 4, 0x0a)),
		"the wrong packing":   "\x0e" + blob(1, soundPack),
	} {
		assert.Less(t, heaptest.AllocatedBy(func() {
			_, err := ReadPayload(payloadOf(body), defaults)
			assert.ErrorContains(t, err, "at offset ", name)
		}), 64<<10, name)
	}
}

func TestShortElementsAreCompressedOnlyWhileThatPays(t *testing.T) {
	payloadLen := func(element func(i int) string) int {
		l, want := new(list.List), make([]string, 1000)
		for i := range want {
			want[i] = element(i)
			l.Push(list.Right, []byte(want[i]))
		}
		var first, second bytes.Buffer
		require.NoError(t, WritePayload(&first, table.Item{Object: l}))
		require.NoError(t, WritePayload(&second, table.Item{Object: l}))
		require.Equal(t, first.Bytes(), second.Bytes())
		require.Equal(t, want, elementsIn(t, first.Bytes()))
		return first.Len()
	}
	random, padding := noise(1, 200), strings.Repeat(" ", 200)
	assert.Greater(t, payloadLen(func(int) string { return random }), 200_000)
	assert.Less(t, payloadLen(func(int) string { return padding }), 20_000)
	assert.Less(t, payloadLen(func(i int) string { return []string{random, padding}[min(i, 1)] }), 30_000)
}

func TestALargeValueAsksForMemorySeldomButForNearlyAllOfIt(t *testing.T) {
	const elements, length = 20_000, 1000
	l, element := new(list.List), []byte(noise(1, length))
	for range elements {
		l.Push(list.Right, element)
	}
	var payload bytes.Buffer
	require.NoError(t, WritePayload(&payload, table.Item{Object: l}))

	asks, most, o := 0, 0, defaults
	o.Admit = func(total int) error {
		asks, most = asks+1, max(most, total)
		return nil
	}
	_, err := ReadPayload(payload.Bytes(), o)
	require.NoError(t, err)
	assert.Less(t, asks, 100)
	assert.Greater(t, most, elements*length*9/10)
}
