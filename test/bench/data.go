package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
)

func day(n int) label       { return label{prefix: "day:", number: n} }
func page(n int) label      { return label{prefix: "page:", number: n} }
func user(n int) label      { return label{prefix: "user:", number: n} }
func country(n int) label   { return label{prefix: "country:", number: n} }
func signInKey(n int) label { return label{"sign:", 10_000_001 + n, ":202701"} }

// stranger draws an item that has almost surely not been seen before.
func (p *pen) stranger(int) label { return label{prefix: "visitor:", number: p.IntN(1e12)} }

// noise returns n bytes, each eight of which come from word.
func (p *pen) noise(n int, word func(*rand.Rand) uint64) []byte {
	b := make([]byte, 0, n+8)
	for len(b) < n {
		b = binary.LittleEndian.AppendUint64(b, word(p.Rand))
	}
	return b[:n]
}

// Words with half, and with 5/16, of their bits set.
func halfSet(r *rand.Rand) uint64  { return r.Uint64() }
func thirdSet(r *rand.Rand) uint64 { return r.Uint64() & (r.Uint64() | r.Uint64()&r.Uint64()) }

// denseDays makes bitmaps with 31 % of their bits set.
func denseDays(days, bits int) load {
	return load{ops: days, op: func(p *pen) { p.send("SET", day(p.index), p.noise(bits/8, thirdSet)) }}
}

// sparseDays makes bitmaps of so many ids each, a bit at a time.
func sparseDays(days, ids, bits int) load {
	return each(days*ids, func(p *pen) { p.send("SETBIT", day(p.index/ids), p.IntN(bits), 1) })
}

// scatteredDays is sparseDays for ids too many to send one by one.
func scatteredDays(days, ids, bits int) load {
	return load{ops: days, op: func(p *pen) {
		bitmap := make([]byte, bits/8+1)
		for range ids {
			id := p.IntN(bits)
			bitmap[id/8] |= 1 << (id % 8)
		}
		p.send("SET", day(p.index), bitmap)
	}}
}

// clusteredDays makes bitmaps of one length, each with 32 dense stretches of a
// thousandth of it: 1 % of the bits in all.
func clusteredDays(days, bits int) load {
	stretch := bits / 8 / 1000
	return load{ops: days, op: func(p *pen) {
		p.send("SETBIT", day(p.index), bits-1, 1)
		for range 32 {
			p.send("SETRANGE", day(p.index), p.IntN(bits/8-stretch+1), p.noise(stretch, thirdSet))
		}
	}}
}

func countDays(days int) load { return each(days, func(p *pen) { p.send("BITCOUNT", day(p.index)) }) }

// signIn sets one day of the month in a user's key.
func (p *pen) signIn(user int) { p.send("SETBIT", signInKey(user), p.IntN(31), 1) }

func signIns(users int) load { return each(users, func(p *pen) { p.signIn(p.index) }) }

// sampleSignIns reads keys from the whole range.
func sampleSignIns(users int) load {
	return each(10_000, func(p *pen) { p.send("GET", signInKey(p.IntN(users))) })
}

// densePages makes HyperLogLogs with enough items to be dense at any scale.
func densePages(pages int) load {
	return load{ops: pages, op: func(p *pen) { p.send(repeat(5000, p.stranger, "PFADD", page(p.index))...) }}
}

func countPages(pages int) load {
	return each(pages, func(p *pen) { p.send("PFCOUNT", page(p.index)) })
}

// addUsers adds users 0 to n-1 with a command that takes many items.
func addUsers(n int, command ...any) load {
	const items = 1000
	return load{ops: (n + items - 1) / items, depth: 16, op: func(p *pen) {
		first := p.index * items
		p.send(repeat(min(items, n-first), func(i int) label { return user(first + i) }, command...)...)
	}}
}

// bloomBytes is the size of a Bloom filter's bits. Its first link has half the error rate.
func bloomBytes(capacity int, errorRate float64) int {
	return int(float64(capacity) * -math.Log(errorRate/2) / (math.Ln2 * math.Ln2) / 8)
}

// fullBloom makes the filter "bloom" with half of its bits set, as they are at
// its capacity. Adding 100 million items one by one would take minutes.
func fullBloom(capacity int, errorRate float64) []load {
	const chunk = 1 << 20
	total := bloomBytes(capacity, errorRate)
	return []load{
		once("BF.RESERVE", "bloom", fmt.Sprint(errorRate), capacity),
		{ops: total/chunk + 1, op: func(p *pen) {
			end := min((p.index+1)*chunk, total)
			p.send("BF.LOADCHUNK", "bloom", end+1, p.noise(end-p.index*chunk, halfSet))
		}},
	}
}
