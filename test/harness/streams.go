package harness

import (
	"slices"
	"strconv"
)

// streamOf lists a stream's counters, entries and groups, without anything that a clock decides.
func (c *Client) streamOf(key string) (parts []string) {
	parts = fieldsOf(c.must("XINFO", "STREAM", key), "length", "last-generated-id", "max-deleted-entry-id", "entries-added",
		"idmp-duration", "idmp-maxsize", "iids-tracked", "iids-added", "iids-duplicates")
	for _, entry := range c.rowsByID("XRANGE", key, "-", "+", "COUNT") {
		parts = append(append(parts, entry.Elems[0].Text), entry.Elems[1].Texts()...)
	}
	for _, group := range c.must("XINFO", "GROUPS", key).Elems {
		facts := fieldsOf(group, "name", "last-delivered-id", "entries-read", "lag")
		parts = append(parts, facts...)
		for _, pending := range c.rowsByID("XPENDING", key, facts[0], "-", "+") {
			parts = append(parts, pending.Elems[0].Text, pending.Elems[1].Text, pending.Elems[3].Text)
		}
	}
	return parts
}

// rowsByID pages through a command whose range is "-" to "+", and that ends with a count.
func (c *Client) rowsByID(args ...string) (rows []Reply) {
	for start := slices.Index(args[2:], "+") + 1; ; {
		page := c.must(append(args, strconv.Itoa(pageLen))...).Elems
		if rows = append(rows, page...); len(page) < pageLen {
			return rows
		}
		args[start] = "(" + page[pageLen-1].Elems[0].Text
	}
}

// fieldsOf returns the values of those fields of a map that have the given names.
func fieldsOf(r Reply, names ...string) (values []string) {
	for pair := range slices.Chunk(r.Elems, 2) {
		if slices.Contains(names, pair[0].Text) {
			values = append(values, pair[1].Text)
		}
	}
	return values
}
