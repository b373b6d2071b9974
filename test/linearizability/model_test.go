// Package linearizability checks that what concurrent clients see is explained by running their
// commands one at a time, in an order that respects real time and each connection's own order.
package linearizability

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/anishathalye/porcupine"
)

const clients = 4

// The keys share a hash tag, which matters only to a cluster.
var (
	bitmapKeys = []string{"{b}mon", "{b}tue", "{b}wed"}
	hllKeys    = []string{"{b}home", "{b}shop"}
	allKeys    = slices.Concat(bitmapKeys, hllKeys, []string{patternKey})

	// So few visitors are counted exactly.
	visitors = []string{"ann", "bob", "cat", "dan", "eve", "fay"}
)

// patternKey is never written. It holds the layout's length of patternByte, and gives BITOP dense input.
const (
	patternKey  = "{b}pattern"
	patternByte = 0x55
	patternBit  = 1 << 7
)

// A layout spreads the few offsets that commands name over a bitmap, clear of the pattern's bits.
type layout struct{ bytes int }

const offsets = 6

func (l layout) offset(i int) string { return strconv.Itoa(8 * l.byteOf(i)) }

func (l layout) indexOf(offset string) (i int) {
	for l.offset(i) != offset {
		i++
	}
	return i
}

func (l layout) byteOf(i int) int { return i * (l.bytes - 1) / (offsets - 1) }

// A value is a bitmap or a HyperLogLog. It exists if it has a length.
type value struct {
	length  int
	members uint8 // a bit for each offset or visitor, and patternBit for the whole pattern
}

type state struct {
	values  [6]value
	queues  [2]queue
	watched [clients]uint8 // a bit for each key
	tripped [clients]bool
	done    [clients]int
}

// A way is how a request's commands are sent.
type way int

const (
	alone way = iota
	inMulti
	inScript
)

// A request is one command, or all those of a transaction or a script.
type request struct {
	client, index int
	commands      [][]string
	way           way
}

// model takes requests as inputs, and their RESP2 replies as outputs.
func (l layout) model() porcupine.Model {
	return porcupine.Model{
		Init: func() any {
			var s state
			*s.value(patternKey) = value{l.bytes, patternBit}
			return s
		},
		Step: func(before, input, output any) (bool, any) {
			s, r := before.(state), input.(request)
			if r.index != s.done[r.client] {
				return false, s
			}
			s.done[r.client]++
			reply := l.serve(&s, r.asServed(output.(string)))
			return reply == output, s
		},
		DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v → %q", input.(request).commands, output) },
	}
}

func (l layout) serve(s *state, r request) string {
	if args := r.commands[0]; args[0] == "WATCH" {
		s.watched[r.client] |= bitFor(allKeys, args[1])
		return "+OK\r\n"
	}
	switch r.way {
	case alone:
		return l.run(s, r, r.commands[0])
	case inMulti:
		tripped := s.tripped[r.client]
		s.watched[r.client], s.tripped[r.client] = 0, false
		if tripped {
			return nullArray
		}
	}
	reply := fmt.Appendf(nil, "*%d\r\n", len(r.commands))
	for _, args := range r.commands {
		reply = append(reply, l.run(s, r, args)...)
	}
	return string(reply)
}

func (l layout) run(s *state, r request, args []string) string {
	switch args[0] {
	case "RPUSH", "LLEN", "LPOP", "BLPOP", "BLMOVE":
		return s.runOnQueues(args, r.nullOf(args[0]))
	case "GETBIT":
		return integer(int(s.value(args[1]).members >> l.indexOf(args[2]) & 1))
	case "COPY":
		source := *s.value(args[1])
		if source.length > 0 {
			s.write(args[2], source)
		}
		return integer(count(source.length > 0))
	case "RENAME":
		if s.value(args[1]).length == 0 {
			return "-ERR no such key\r\n"
		}
		s.write(args[2], *s.value(args[1]))
		s.write(args[1], value{})
		return "+OK\r\n"
	case "SETBIT":
		return integer(l.setBit(s, args[1], args[2], args[3] == "1"))
	case "BITCOUNT":
		members := s.value(args[1]).members
		pattern := l.bytes * bits.OnesCount8(patternByte) * count(members&patternBit != 0)
		return integer(bits.OnesCount8(members&^patternBit) + pattern)
	case "BITOP":
		result := s.combine(args[1], args[3:])
		if result.length > 0 || s.value(args[2]).length > 0 {
			s.write(args[2], result)
		}
		return integer(result.length)
	case "EXISTS", "DEL":
		found := 0
		for _, key := range args[1:] {
			if s.value(key).length == 0 {
				continue
			}
			found++
			if args[0] == "DEL" {
				s.write(key, value{})
			}
		}
		return integer(found)
	case "PFADD":
		old := *s.value(args[1])
		s.write(args[1], value{1, old.members | bitFor(visitors, args[2])})
		return integer(count(*s.value(args[1]) != old))
	case "PFCOUNT":
		return integer(bits.OnesCount8(s.combine("OR", args[1:]).members))
	case "PFMERGE":
		s.write(args[1], value{1, s.combine("OR", args[1:]).members})
		return "+OK\r\n"
	}
	panic("the model lacks " + args[0])
}

func (l layout) setBit(s *state, key, offset string, on bool) int {
	i, old := l.indexOf(offset), *s.value(key)
	updated := value{max(old.length, l.byteOf(i)+1), old.members&^(1<<i) | uint8(count(on))<<i}
	if updated != old {
		s.write(key, updated)
	}
	return int(old.members >> i & 1)
}

func (s *state) value(key string) *value { return &s.values[slices.Index(allKeys, key)] }

func (s *state) write(key string, v value) {
	*s.value(key) = v
	for client, watched := range s.watched {
		s.tripped[client] = s.tripped[client] || watched&bitFor(allKeys, key) != 0
	}
}

func (s *state) combine(op string, keys []string) value {
	result := *s.value(keys[0])
	for _, key := range keys[1:] {
		v := s.value(key)
		result.length = max(result.length, v.length)
		switch op {
		case "AND":
			result.members &= v.members
		case "OR":
			result.members |= v.members
		case "XOR":
			result.members ^= v.members
		}
	}
	return result
}

func bitFor(names []string, name string) uint8 { return 1 << slices.Index(names, name) }

const nullArray, nullBulk = "*-1\r\n", "$-1\r\n"

func bulk(text string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text) }

func integer(n int) string { return ":" + strconv.Itoa(n) + "\r\n" }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
