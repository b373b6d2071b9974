package rdb

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/list"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/table"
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
		assert.Less(t, allocatedBy(func() {
			_, err := ReadPayload(payloadOf(body), defaults)
			assert.ErrorContains(t, err, "at offset ", name)
		}), 64<<10, name)
	}
}
