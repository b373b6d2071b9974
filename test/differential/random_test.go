//go:build redis || redisbloom

package differential

import (
	"slices"
	"strconv"
	"strings"
)

// foreignKey starts each round as a hash, which is the wrong type for most commands.
const foreignKey = "hash"

// junk holds no number that is a near deadline or a costly size.
var junk = []string{
	"", "nosuch", "0", "-1", "-0", "01", "+1", " 1", "1 ", "1.5", "0x10", "1e3",
	"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
}

func pick[T any](d *duel, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *duel) oneIn(n int) bool { return d.IntN(n) == 0 }

// between includes both ends.
func (d *duel) between(low, high int) int { return low + d.IntN(high-low+1) }

// key picks from few enough names that commands meet each other's results.
func (d *duel) key() string {
	if d.oneIn(30) {
		return pick(d, foreignKey, "", "\x00\r\n\xff", strings.Repeat("long", 80))
	}
	return "k" + itoa(d.IntN(6))
}

// repeat draws from low to high words.
func (d *duel) repeat(low, high int, word func() string) []string {
	words := make([]string, d.between(low, high))
	for i := range words {
		words[i] = word()
	}
	return words
}

// option picks a keyword, in either case.
func (d *duel) option(choices ...string) string {
	word := pick(d, choices...)
	if d.oneIn(4) {
		return strings.ToLower(word)
	}
	return word
}

// maybe returns the words or, as often, none.
func (d *duel) maybe(words ...string) []string {
	if d.oneIn(2) {
		return nil
	}
	return words
}

func (d *duel) bytes(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(d.Uint32())
	}
	return string(b)
}

// member draws an id from a population, or sometimes arbitrary bytes.
func (d *duel) member(population int) string {
	if d.oneIn(10) {
		return d.bytes(d.IntN(40))
	}
	return "user:" + itoa(d.IntN(population))
}

// garble sometimes drops, adds or spoils an argument. It never spoils the first, usually the key.
func (d *duel) garble(args command) command {
	if !d.oneIn(12) {
		return args
	}
	args = slices.Clone(args)
	switch {
	case len(args) > 1 && d.oneIn(4):
		return args[:d.between(1, len(args)-1)]
	case len(args) < 3 || d.oneIn(4):
		return append(args, pick(d, junk...))
	}
	args[d.between(2, len(args)-1)] = pick(d, junk...)
	return args
}

func itoa(n int) string { return strconv.Itoa(n) }

func sorted(words []string) []string { return slices.Sorted(slices.Values(words)) }

func join(parts ...[]string) command { return slices.Concat(parts...) }
