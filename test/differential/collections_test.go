//go:build redis || redisbloom

package differential

import (
	"slices"
	"strings"

	"github.com/bitloom/bitloom/test/harness"
)

func init() {
	for _, name := range []string{"HKEYS", "HVALS", "SMEMBERS", "SPOP", "SINTER", "SUNION", "SDIFF"} {
		looseRules[name] = sameInAnyOrder
	}
	looseRules["HGETALL"] = func(ours, theirs harness.Reply) bool {
		return ours.Kind() == theirs.Kind() && slices.Equal(sortedGroups(ours.Texts(), 2), sortedGroups(theirs.Texts(), 2))
	}
	looseRules["HTTL"] = eachElement(sameButForClock(1, false))
	looseRules["HPTTL"] = eachElement(sameButForClock(1000, false))
	looseRules["HEXPIRETIME"] = eachElement(sameButForClock(1, true))
	looseRules["HPEXPIRETIME"] = eachElement(sameButForClock(1000, true))
	contentReaders["hash"] = readHash
	contentReaders["set"] = func(d *duel, key string) { d.listInOrder("SMEMBERS", key) }
}

func eachElement(same func(ours, theirs harness.Reply) bool) func(ours, theirs harness.Reply) bool {
	return func(ours, theirs harness.Reply) bool {
		return sameShape(ours, theirs) && slices.EqualFunc(ours.Elems, theirs.Elems, func(a, b harness.Reply) bool {
			return a.Raw == b.Raw || same(a, b)
		})
	}
}

func sortedGroups(words []string, size int) (groups []string) {
	for group := range slices.Chunk(words, size) {
		groups = append(groups, strings.Join(group, "="))
	}
	return sorted(groups)
}

func readHash(d *duel, key string) {
	d.send("HGETALL", key)
	if fields := sorted(d.ask("HKEYS", key).Texts()); len(fields) > 0 {
		d.send(join(command{"HPEXPIRETIME", key}, counted("FIELDS", 1, fields))...)
	}
}

// counted puts a keyword and the number of groups of the given size before the words.
func counted(keyword string, size int, words []string) []string {
	return join(command{keyword, itoa(len(words) / size)}, words)
}

// listInOrder also compares the order of the reply, where Redis has one.
func (d *duel) listInOrder(name, key string) {
	d.send(name, key)
	if d.askOne(d.theirs, "OBJECT", "ENCODING", key).Text == "hashtable" {
		return
	}
	if ours, theirs := d.askOne(d.ours, name, key), d.askOne(d.theirs, name, key); ours.Raw != theirs.Raw {
		d.disagree(command{name, key}, ours.Raw, theirs.Raw)
	}
}

// element draws a field or a member, from each of the forms in which one can be stored.
func (d *duel) element(population int) string {
	n := itoa(d.IntN(population))
	switch d.IntN(40) {
	case 0:
		return pick(d, "", "-0", "007", "+1", "1.0", "\x00\r\n", "FIELDS", strings.Repeat("x", pick(d, 64, 65, 128, 300)))
	case 1:
		return pick(d, "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
			"18446744073709551615", "18446744073709551616", "99999999", "100000000", "-100000000")
	case 2, 3, 4, 5, 6, 7:
		return pick(d, "", "-") + "123456789012345678" + n
	}
	return pick(d, "", "f") + n
}

// pickAtRandom checks that a reply of random picks has Redis's shape and only what all lists.
func (d *duel) pickAtRandom(all command, width int, args ...string) {
	ours, theirs := d.askOne(d.ours, args...), d.askOne(d.theirs, args...)
	if ours.Raw == theirs.Raw {
		return
	}
	picks, held := sortedGroups(leaves(ours), width), sortedGroups(d.ask(all...).Texts(), width)
	repeats := len(slices.Compact(slices.Clone(picks))) < len(picks)
	if ours.Kind() != theirs.Kind() || len(ours.Elems) != len(theirs.Elems) || len(leaves(ours)) != len(leaves(theirs)) ||
		repeats && args[2][0] != '-' || slices.ContainsFunc(picks, func(p string) bool { return !slices.Contains(held, p) }) {
		d.disagree(args, ours.Raw, theirs.Raw)
	}
}

func leaves(r harness.Reply) (texts []string) {
	if r.Kind() == '$' {
		return []string{r.Text}
	}
	for _, e := range r.Elems {
		texts = append(texts, leaves(e)...)
	}
	return texts
}

// scanCollection compares what a whole scan finds, or the error with which it starts.
func (d *duel) scanCollection(name, key string, options []string) {
	whole := func(server *harness.Conn) string {
		var found []string
		for cursor := "0"; ; {
			page := d.askOne(server, join(command{name, key, cursor}, options)...)
			if page.Err() != nil {
				return page.Raw
			}
			found = append(found, page.Elems[1].Texts()...)
			if cursor = page.Elems[0].Text; cursor == "0" {
				return strings.Join(slices.Compact(sorted(found)), " ")
			}
		}
	}
	if ours, theirs := whole(d.ours), whole(d.theirs); ours != theirs {
		d.disagree(join(command{name, key, "0"}, options), ours, theirs)
	}
}

func (d *duel) scanOptions() []string {
	return join(
		d.maybe(d.option("MATCH"), pick(d, "*", "f*", "*1", "-*", "?")),
		d.maybe(d.option("COUNT"), pick(d, "1", "7", "1000", "0", "x")),
		d.repeat(0, 1, func() string { return d.option("NOVALUES", "NOVALUES", "NOVALUES", "TYPE") }),
	)
}

// watching runs a step while the other connection watches a key, and compares whether that trips.
func (d *duel) watching(step func(*duel)) {
	d.flush()
	d.other.ask("WATCH", d.key())
	step(d)
	d.flush()
	d.other.send("MULTI")
	d.other.ask("EXEC")
}
