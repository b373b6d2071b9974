//go:build redis || redisbloom

package differential

import (
	"math"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

const (
	chunkBits = 1 << 16
	leafBits  = 256 * chunkBits
	lastBit   = 1<<32 - 1
)

// edges are the bit offsets around which a test's commands cluster.
type edges []int

var (
	smallEdges = edges{0, 0, 64, 64 * 8, 256 * 8, 512 * 8}
	chunkEdges = edges{0, 512 * 8, chunkBits, chunkBits, 2 * chunkBits, 3 * chunkBits, 8 * chunkBits, 9 * chunkBits}
	leafEdges  = edges{0, chunkBits, leafBits - chunkBits, leafBits, leafBits, leafBits + chunkBits, 2 * leafBits}
)

func TestSmallBitmapsAgree(t *testing.T) {
	play(t, 2000, func(d *duel) { d.try(smallEdges.command(d)...) })
}

func TestBitmapsAgreeAcrossChunks(t *testing.T) { play(t, 800, chunkEdges.step) }

func TestBitmapsAgreeAcrossLeaves(t *testing.T) { play(t, 150, leafEdges.step) }

// Each such value costs Redis 512 MiB, so there is one round, with one key.
func TestBitmapsAgreeAtTheLastOffset(t *testing.T) {
	const key = "far"
	playAgainst(t, harness.Redis(t), 1, 1, func(d *duel) {
		near := func() string { return itoa(lastBit - pick(d, 0, chunkBits, leafBits) - d.between(-2, 70)) }
		d.send("SETBIT", key, itoa(lastBit), "1")
		for range 40 {
			d.send("SETBIT", key, near(), d.bit())
			d.send("GETBIT", key, near())
			d.send("BITFIELD", key, "INCRBY", d.fieldType(), itoa(lastBit-d.between(64, 200)), d.fieldValue())
			d.send("BITFIELD_RO", key, "GET", d.fieldType(), near())
			d.send("BITCOUNT", key, near(), near(), "BIT")
			d.send("BITPOS", key, d.bit(), near(), "-1", "BIT")
		}
		d.send("APPEND", key, "x")
		d.send("SETRANGE", key, itoa(lastBit/8), "xy")
		d.send("SETRANGE", key, itoa(lastBit/8), "\xff")
		d.send("BITPOS", key, "0", "-1")
		d.send("GETRANGE", key, "-20", "-1")
		d.send("BITCOUNT", key)
	})
}

func (e edges) step(d *duel) {
	if d.oneIn(12) {
		e.paintChunk(d)
		return
	}
	d.try(e.command(d)...)
}

func (e edges) command(d *duel) command {
	key := d.key()
	switch d.IntN(20) {
	case 0, 1, 2, 3:
		return command{"SETBIT", key, itoa(e.offset(d)), d.bit()}
	case 4:
		return command{"GETBIT", key, itoa(e.offset(d))}
	case 5, 6, 7:
		return join(command{"BITCOUNT", key}, e.span(d)[:pick(d, 0, 2, 3, 3)])
	case 8, 9, 10:
		return join(command{"BITPOS", key, d.bit()}, e.span(d)[:pick(d, 0, 1, 2, 3, 3)])
	case 11, 12:
		return e.bitfield(d, key)
	case 13, 14, 15:
		return bitop(d, key)
	case 16:
		return command{"SETRANGE", key, itoa(e.offset(d) / 8), d.texture(d.IntN(20))}
	case 17:
		return pick(d, command{"APPEND", key, d.texture(d.IntN(20))}, command{"STRLEN", key}, command{"GET", key})
	case 18:
		return command{"GETRANGE", key, itoa(d.signed(e.offset(d) / 8)), itoa(d.signed(e.offset(d) / 8))}
	}
	return pick(d, command{"DEL", key}, command{"SET", key, d.texture(e.offset(d) / 8 % (1 << 17))},
		command{"EXPIREAT", key, itoa(farOff)})
}

func (e edges) offset(d *duel) int {
	reach := pick(d, 1, 1, 9, 9, 70, 1000)
	return max(0, pick(d, e...)+d.between(-reach, reach))
}

// span returns a start, an end and their unit.
func (e edges) span(d *duel) []string {
	unit, bits := "BYTE", 8
	if d.oneIn(2) {
		unit, bits = "BIT", 1
	}
	start, end := e.offset(d)/bits, e.offset(d)/bits
	if start > end && !d.oneIn(4) {
		start, end = end, start
	}
	return []string{itoa(d.signed(start)), itoa(d.signed(end)), d.option(unit)}
}

func bitop(d *duel, destination string) command {
	op := d.option("AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE", pick(d, "OR", "OR", "NAND"))
	most := pick(d, 2, 3, 5, 20)
	if strings.EqualFold(op, "NOT") && !d.oneIn(10) {
		most = 1
	}
	return join(command{"BITOP", op, destination}, d.repeat(1, most, d.key))
}

func (e edges) bitfield(d *duel, key string) command {
	args := command{pick(d, "BITFIELD", "BITFIELD", "BITFIELD", "BITFIELD_RO"), key}
	for range d.IntN(5) {
		kind, offset := d.fieldType(), itoa(e.offset(d))
		if d.oneIn(5) {
			offset = "#" + itoa(d.IntN(70))
		}
		switch {
		case d.oneIn(3), args[0] == "BITFIELD_RO" && !d.oneIn(10):
			args = append(args, d.option("GET"), kind, offset)
		default:
			args = append(args, d.maybe(d.option("OVERFLOW"), d.option("WRAP", "SAT", "FAIL"))...)
			args = append(args, d.option("SET", "INCRBY"), kind, offset, d.fieldValue())
		}
	}
	return args
}

func (d *duel) fieldType() string {
	return pick(d, "i", "u") + itoa(pick(d, 1, 8, 32, 63, 64, d.between(0, 65), d.between(1, 63)))
}

func (d *duel) fieldValue() string {
	power := 1 << d.IntN(63)
	return itoa(pick(d, 0, 1, -1, power, power-1, -power, -power-1, d.IntN(power), math.MaxInt64, math.MinInt64))
}

func (d *duel) bit() string { return pick(d, "0", "1", "1") }

// paintChunk takes a chunk next to an edge through the counts at which its representation changes:
// all at once, or a bit at a time.
func (e edges) paintChunk(d *duel) {
	key, first := d.key(), max(0, pick(d, e...)/chunkBits-d.IntN(2))*chunkBits
	if !d.oneIn(8) {
		d.send("SETRANGE", key, itoa(first/8), d.texture(pick(d, 1, 1, 2)*chunkBits/8))
		return
	}
	bit, stride := d.bit(), pick(d, 1, 15)
	for i := range 1<<d.between(3, 12) + d.between(-1, 1) {
		d.unsent = append(d.unsent, command{"SETBIT", key, itoa(first + i*stride), bit})
	}
	d.send("BITCOUNT", key)
}

// texture returns n bytes that are empty, full, random, or empty or full but for some bits.
func (d *duel) texture(n int) string {
	if n == 0 || d.oneIn(4) {
		return d.bytes(n)
	}
	b := []byte(strings.Repeat(pick(d, "\x00", "\xff"), n))
	for range min(n, pick(d, 0, 0, 1, 1<<d.IntN(13))) {
		b[pick(d, 0, n-1, d.IntN(n), d.IntN(n), d.IntN(n))] ^= 1 << d.IntN(8)
	}
	return string(b)
}
