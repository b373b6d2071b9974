package main

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
)

// idRows have no peer, since only Bitloom has the commands.
func idRows(s scale) []row {
	const batch = 1000
	users := s.of(10 * million)
	ask := func(command string, arg func(*pen) label) load {
		return load{ops: s.of(2000), depth: 8, op: func(p *pen) {
			p.send(repeat(batch, func(int) label { return arg(p) }, command, "users")...)
		}}
	}
	return append(sharing(
		row{
			name:    "Memory per id of a dictionary of 10 M ids of 12 bytes",
			setup:   []load{addUsers(users, "ID.ASSIGN", "users")},
			check:   []load{once("ID.CARD", "users")},
			measure: memory(users, "B"), solo: true,
		},
		row{
			name:    "ID.OFFSETS among 10 M ids, 1,000 at once (ids a second)",
			work:    ask("ID.OFFSETS", func(p *pen) label { return user(p.IntN(users)) }),
			measure: throughput(batch),
		},
		row{
			name:    "ID.ASSIGN of new ids after 10 M, 1,000 at once (ids a second)",
			work:    ask("ID.ASSIGN", func(p *pen) label { return p.stranger(0) }),
			measure: throughput(batch),
		},
	), slices.Concat(packedIDRows(s, "UUIDs", nthUUID), packedIDRows(s, "decimal 64-bit ids", nthSnowflake))...)
}

func packedIDRows(s scale, name string, nth func(int) string) []row {
	const batch = 1000
	users := s.of(10 * million)
	send := func(p *pen, number func(i int) int, args ...any) {
		for i := range batch {
			args = append(args, nth(number(i)))
		}
		p.send(args...)
	}
	return sharing(
		row{
			name: "Memory per id of a dictionary of 10 M " + name,
			setup: []load{{ops: (users + batch - 1) / batch, depth: 16, op: func(p *pen) {
				send(p, func(i int) int { return min(p.index*batch+i, users-1) }, "ID.ASSIGN", "users")
			}}},
			check:   []load{once("ID.CARD", "users")},
			measure: memory(users, "B"), solo: true,
		},
		row{
			name: "ID.MARK among 10 M " + name + ", 1,000 at once (ids a second)",
			work: load{ops: s.of(2000), depth: 8, op: func(p *pen) {
				send(p, func(int) int { return p.IntN(users) }, "ID.MARK", "users", "today")
			}},
			measure: throughput(batch),
		},
	)
}

// scatter is odd, so multiplying by it gives distinct numbers distinct products.
const scatter = 0x9e3779b97f4a7c15

func nthSnowflake(n int) string { return strconv.FormatUint(uint64(n)*scatter, 10) }

func nthUUID(n int) string {
	x := uint64(n) * scatter
	digits := hex.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, x), x*x))
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}
