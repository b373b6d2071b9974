package verify

import (
	"fmt"
	"strings"

	"github.com/bitloom/bitloom/pkg/hll"
)

const (
	// windowLen is the bytes in a piece of a string. Any HyperLogLog fits in the first.
	windowLen = 64 << 10
	// pageLen is about how many places a lister finds at a time.
	pageLen = 256
)

var (
	stringLength = length("STRLEN")
	shortString  = &aspect{name: called("the value"), read: oneByOne(readWindow)}
	stringWindow = &aspect{read: oneByOne(readWindow), weight: 15, name: func(p place) string {
		return fmt.Sprintf("the value within bytes %d to %d", p.first, p.first+windowLen-1)
	}}
)

// listString leaves out windows of zeros. If the other server has more there, it lists them.
func listString(s *server, key string, cursor uint64, found func(uint64, ...place)) {
	s.ask(func(reply any) {
		size, from := number(reply), int64(cursor)
		if size < windowLen {
			found(0, place{aspect: shortString})
			return
		}
		if from == 0 {
			found(0, place{aspect: stringLength})
		}
		end := min(from+pageLen*windowLen, size)
		for first := from; first < end; first += windowLen {
			s.ask(func(bits any) {
				if number(bits) > 0 {
					found(uint64(end%size), place{aspect: stringWindow, first: first})
				} else {
					found(uint64(end % size))
				}
			}, "BITCOUNT", key, first, first+windowLen-1)
		}
	}, "STRLEN", key)
}

func readWindow(s *server, p *piece, f *fact) {
	s.ask(func(reply any) {
		f.value = digest(text(reply))
		if p.first == 0 && strings.HasPrefix(text(reply), "HYLL") {
			if sketch, err := hll.Parse([]byte(text(reply))); err == nil {
				f.value = "HYLL" + digestRegisters(sketch)
			}
		}
	}, "GETRANGE", p.key.name, p.first, p.first+windowLen-1)
}

// digestRegisters depends on neither the encoding nor the cached count.
func digestRegisters(sketch *hll.Sketch) string {
	var union hll.Union
	union.Add(sketch)
	var registers [hll.Registers]byte
	for i := range registers {
		registers[i] = byte(union.Register(i))
	}
	return digest(string(registers[:]))
}
