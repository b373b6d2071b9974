package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/persist/rdb/lzf"
)

// restoreRows give every server the same payload. Redis dumps a list in blocks that it can
// take back as they are, and Bitloom dumps its elements, so a list has a row for each form.
func restoreRows(s scale) []row {
	const n = 500
	ids := make([][]byte, n)
	for i, id := range rand.New(rand.NewPCG(1, 1)).Perm(100 * n)[:n] {
		ids[i] = strconv.AppendInt([]byte("user:"), int64(10*million+id), 10)
	}
	restore := func(name string, ops int, payload []byte) row {
		return again("RESTORE of "+name, s.of(ops), "RESTORE", "copy", 0, payload, "REPLACE")
	}
	return sharing(
		restore("a list of 500 as Bitloom dumps it", 4000, plainList(ids)).checkedBy("LRANGE", "copy", 0, -1),
		restore("a list of 500 as Redis dumps it", 4000, packedList(ids)).checkedBy("LRANGE", "copy", 0, -1),
		restore("a sorted set of 500", 1000, plainZset(ids)).checkedBy("ZRANGE", "copy", 0, -1, "WITHSCORES"),
		again("DUMP of a sorted set of 500", s.of(4000), "DUMP", "copy").
			after(once("RESTORE", "copy", 0, plainZset(ids), "REPLACE")).unordered().checkedBy("ZCARD", "copy"),
	)
}

// The payloads hold strings of under 64 bytes, and lengths of under 16,384.

var le = binary.LittleEndian

func appendLength(dst []byte, n int) []byte {
	return binary.BigEndian.AppendUint16(dst, 1<<14|uint16(n))
}

func appendString(dst, p []byte) []byte { return append(append(dst, byte(len(p))), p...) }

func sealed(body []byte) []byte {
	const redis7 = 10
	body = le.AppendUint16(body, redis7)
	return le.AppendUint64(body, simd.CRC64(0, body))
}

func plainList(elements [][]byte) []byte {
	const typeList = 1
	body := appendLength([]byte{typeList}, len(elements))
	for _, element := range elements {
		body = appendString(body, element)
	}
	return sealed(body)
}

// packedList is one compressed listpack.
func packedList(elements [][]byte) []byte {
	const typeQuicklist, nodeListpack, compressed, shortString, end = 18, 2, 0xc3, 0x80, 0xff
	pack := le.AppendUint16(make([]byte, 4), uint16(len(elements)))
	for _, element := range elements {
		pack = append(append(append(pack, shortString|byte(len(element))), element...), byte(1+len(element)))
	}
	pack = append(pack, end)
	le.PutUint32(pack, uint32(len(pack)))
	tokens := new(lzf.Compressor).Append(nil, pack)
	body := appendLength(appendLength([]byte{typeQuicklist, 1, nodeListpack, compressed}, len(tokens)), len(pack))
	return sealed(append(body, tokens...))
}

// plainZset has the highest score first, as both servers do.
func plainZset(members [][]byte) []byte {
	const typeZset = 5
	body := appendLength([]byte{typeZset}, len(members))
	for i, member := range members {
		body = le.AppendUint64(appendString(body, member), math.Float64bits(float64(len(members)-i)))
	}
	return sealed(body)
}
