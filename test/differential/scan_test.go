//go:build redis || redisbloom

package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestGlobPatternsAgree(t *testing.T) {
	play(t, 600, func(d *duel) {
		d.send("SET", d.oddName(), "v")
		d.send("KEYS", d.pattern())
	})
}

func TestScansFindTheSameKeysAsTablesGrowAndShrink(t *testing.T) {
	play(t, 6, func(d *duel) {
		name := func() string { return d.oddName() + itoa(d.IntN(40)) }
		for _, key := range d.repeat(0, 1000, name) {
			d.send(pick(d, command{"SET", key, "v"}, command{"HSET", key, "field", "value"})...)
		}
		if doomed := d.ask("KEYS", d.pattern()+"*").Texts(); len(doomed) > 0 {
			d.send(join(command{"DEL"}, sorted(doomed))...)
		}
		options := join(
			d.maybe(d.option("MATCH"), d.pattern()+"*"),
			d.maybe(d.option("COUNT"), pick(d, "7", "100", "100000")),
			d.maybe(d.option("TYPE"), d.option("STRING", "HASH", "SET")),
		)
		if ours, theirs := d.scanAll(d.ours, options), d.scanAll(d.theirs, options); ours != theirs {
			d.disagree(join(command{"SCAN", "0"}, options), ours, theirs)
		}
	})
}

// scanAll follows one server's own cursors to the end. A scan may return a key more than once.
func (d *duel) scanAll(server *harness.Conn, options []string) string {
	var keys []string
	cursor := "0"
	for range 100_000 {
		page := d.askOne(server, join(command{"SCAN", cursor}, options)...)
		if len(page.Elems) != 2 {
			d.fail("SCAN answered %q", page.Raw)
		}
		keys = append(keys, page.Elems[1].Texts()...)
		if cursor = page.Elems[0].Text; cursor == "0" {
			return strings.Join(slices.Compact(sorted(keys)), " ")
		}
	}
	d.fail("SCAN does not end")
	return ""
}

// oddName is short, and full of the characters that patterns treat specially.
func (d *duel) oddName() string {
	return strings.Join(d.repeat(0, 3, func() string {
		return pick(d, "a", "a", "b", "b", "c", "A", "-", "^", "*", "?", "[", "]", `\`, "\x00", "\xe9")
	}), "")
}

// pattern puts no byte above 127 at the end of a range. Redis compares those as C chars, whose sign
// depends on the processor; Bitloom takes them as unsigned.
func (d *duel) pattern() string {
	pattern := strings.Join(d.repeat(0, 4, func() string {
		return pick(d, "*", "*", "?", "a", "b", "[ab]", "[^a]", "[a-c]", "[c-a]", "[", "[^", "]", "-", `\`, d.oddName())
	}), "")
	if strings.Contains(pattern, "-\xe9") || strings.Contains(pattern, "\xe9-") {
		return d.pattern()
	}
	return pattern
}
