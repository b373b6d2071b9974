package verify

import (
	"fmt"
	"slices"
	"strings"
)

// listStream lists a stream's counters, its groups, and windows of its entries and of each group's pending
// ones. It leaves out times and delivery counts, which Redis does not keep equal even on its own replicas.
func listStream(s *server, key string, _ uint64, found func(uint64, ...place)) {
	found(0, place{aspect: streamCounters}, place{aspect: streamGroups})
	listWindows(s, key, "", "-", streamEntries, askEntries, found)
	s.ask(func(groups any) {
		for _, group := range items(groups) {
			listWindows(s, key, text(field(group, "name")), "-", pendingEntries, askPending, found)
		}
	}, "XINFO", "GROUPS", key)
}

// A windowCommand spells the command that reads up to spanLen rows, each starting with an ID.
type windowCommand func(key, group, start string) []any

func askEntries(key, _, start string) []any {
	return []any{"XRANGE", key, start, "+", "COUNT", spanLen}
}

func askPending(key, group, start string) []any {
	return []any{"XPENDING", key, group, start, "+", spanLen}
}

// listWindows goes on to the end at once, because an ID does not fit in a cursor. A window
// starts with the last row of the one before, so none falls between them.
func listWindows(s *server, key, group, start string, kind *aspect, command windowCommand, found func(uint64, ...place)) {
	found(0, place{aspect: kind, member: start + " " + group})
	s.ask(func(rows any) {
		if last := at(rows, spanLen-1); last != nil {
			listWindows(s, key, group, text(at(last, 0)), kind, command, found)
		}
	}, command(key, group, start)...)
}

// windowsOf returns the aspect of windows, whose rows are compared by the parts that matter.
func windowsOf(name func(group, start string) string, command windowCommand, parts func(row any) []any) *aspect {
	return &aspect{
		weight: 15,
		name: func(p place) string {
			start, group, _ := strings.Cut(p.member, " ")
			return name(group, start)
		},
		read: oneByOne(func(s *server, p *piece, f *fact) {
			start, group, _ := strings.Cut(p.member, " ")
			s.ask(func(rows any) {
				var sums []any
				for _, row := range items(rows) {
					sums = append(sums, at(row, 0), digestAll(parts(row)))
				}
				f.value = digestAll(sums)
			}, command(p.key.name, group, start)...)
		}),
	}
}

var streamEntries = windowsOf(
	func(_, start string) string {
		return fmt.Sprintf("the value within %d entries from %s", spanLen, start)
	},
	askEntries, func(row any) []any { return items(at(row, 1)) })

var pendingEntries = windowsOf(
	func(group, start string) string {
		return fmt.Sprintf("what is pending in group %q within %d entries from %s", group, spanLen, start)
	},
	askPending, func(row any) []any { return []any{at(row, 1)} })

var streamCounters = &aspect{name: called("the summary"), plain: true, read: oneByOne(func(s *server, p *piece, f *fact) {
	s.ask(func(info any) {
		f.value = fmt.Sprintf("%d entries up to %s", number(field(info, "length")), text(field(info, "last-generated-id")))
	}, "XINFO", "STREAM", p.key.name)
})}

var streamGroups = &aspect{name: called("the list of groups and their last IDs"), read: oneByOne(func(s *server, p *piece, f *fact) {
	s.ask(func(groups any) {
		var parts []any
		for _, group := range items(groups) {
			parts = append(parts, field(group, "name"), field(group, "last-delivered-id"))
		}
		f.value = digestAll(parts)
	}, "XINFO", "GROUPS", p.key.name)
})}

// field returns a value from a list of names and values.
func field(reply any, name string) any {
	for pair := range slices.Chunk(items(reply), 2) {
		if text(pair[0]) == name {
			return at(pair, 1)
		}
	}
	return nil
}
