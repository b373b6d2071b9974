package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/base/upstream"
	"github.com/bitloom/bitloom/internal/command"
)

var titles = map[string]string{
	"array": "Arrays", "bf": "Bloom filters", "bitmap": "Bitmaps", "cf": "Cuckoo filters", "cluster": "Cluster",
	"cms": "Count-min sketches", "connection": "Connections", "generic": "Keys", "geo": "Geospatial indexes",
	"hash": "Hashes", "hyperloglog": "HyperLogLog", "id": "Id dictionaries", "list": "Lists", "pubsub": "Pub/Sub", "scripting": "Scripting",
	"server": "Server", "set": "Sets", "sorted-set": "Sorted sets", "stream": "Streams", "string": "Strings",
	"bm":      "Segments",
	"tdigest": "T-digests", "topk": "Top-K", "transactions": "Transactions", "vectorset": "Vector sets",
}

type family struct {
	Title    string
	Commands []entry
	Missing  []string
}

type entry struct {
	Usage, Summary string
	Own            bool // Redis does not have it
}

// families sorts the commands of both servers into Redis's families, in the order of their titles.
func families(table *command.Table) []*family {
	byTitle := map[string]*family{}
	familyOf := func(group string) *family {
		title := cmp.Or(titles[group], group)
		if byTitle[title] == nil {
			byTitle[title] = &family{Title: title}
		}
		return byTitle[title]
	}
	redis, served := upstream.Commands(), map[string]bool{}
	for _, c := range table.Entries() {
		name := c.FullName()
		served[name] = true
		if c.Run == nil || c.Name == "help" {
			continue
		}
		group := cmp.Or(redis[name], c.Group())
		if prefix, _, dotted := strings.Cut(name, "."); dotted {
			group = prefix
		}
		f := familyOf(group)
		f.Commands = append(f.Commands, entry{strings.TrimSpace(spell(name) + " " + c.Syntax), c.Summary, redis[name] == ""})
	}
	for _, name := range slices.Sorted(maps.Keys(redis)) {
		if parent, _, isSubcommand := strings.Cut(name, "|"); !served[name] && (!isSubcommand || served[parent]) {
			f := familyOf(redis[name])
			f.Missing = append(f.Missing, spell(name))
		}
	}
	return slices.SortedFunc(maps.Values(byTitle), func(a, b *family) int { return cmp.Compare(a.Title, b.Title) })
}

func spell(fullName string) string { return strings.ToUpper(strings.ReplaceAll(fullName, "|", " ")) }
