package acl

import (
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/base/upstream"
	"github.com/bitloom/bitloom/internal/command"
)

// categories are those of Redis and of the modules that it ships with. Some are empty here.
var categories = strings.Fields(`keyspace read write set sortedset list hash string array bitmap hyperloglog geo stream
	pubsub admin fast slow blocking dangerous connection transaction scripting
	bloom cuckoo cms topk tdigest json search timeseries`)

// modulePrefixes start the commands of the modules that upstream does not list.
var modulePrefixes = []string{"json.", "ft.", "_ft.", "search.", "ts.", "timeseries."}

// A vocabulary is the commands and categories that rules may name. Files written for Redis
// name some that Bitloom lacks, and such a rule covers nothing.
type vocabulary struct {
	entries    []*command.Command
	index      map[*command.Command]int
	covered    map[string][]int // the entries under "get", "config", "config|get" or "@read"
	containers map[string]bool  // the commands that have subcommands
}

func newVocabulary(table *command.Table) *vocabulary {
	v := &vocabulary{table.Entries(), map[*command.Command]int{}, map[string][]int{}, map[string]bool{}}
	for name := range upstream.Commands() {
		v.learn(name)
	}
	for _, category := range categories {
		v.learn("@" + category)
	}
	for i, c := range v.entries {
		v.index[c] = i
		v.learn(c.FullName(), i)
		for _, category := range append(Categories(c), "all") {
			v.learn("@"+category, i)
		}
	}
	return v
}

func (v *vocabulary) learn(name string, entries ...int) {
	v.covered[name] = append(v.covered[name], entries...)
	if parent, _, found := strings.Cut(name, "|"); found {
		v.containers[parent] = true
		v.learn(parent, entries...)
	}
}

func (v *vocabulary) knows(name string) bool {
	_, known := v.covered[name]
	return known || !strings.ContainsAny(name, separators+"|") &&
		slices.ContainsFunc(modulePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// parse reads a rule such as +get, -@admin, -config|set or +select|0.
func (v *vocabulary) parse(rule string) (commandRule, error) {
	r := commandRule{allows: rule[0] == '+', name: lower(rule[1:])}
	if v.knows(r.name) {
		return r, nil
	}
	bar := strings.LastIndexByte(r.name, '|')
	if bar < 0 || !r.allows {
		return r, errUnknownName
	}
	switch parent, argument := r.name[:bar], r.name[bar+1:]; {
	case !v.knows(parent) || parent[0] == '@':
		return r, errUnknownName
	case strings.Contains(parent, "|"):
		return r, errSubcommandArgument
	case argument == "" || strings.ContainsAny(argument, separators):
		return r, errSyntax
	case v.containers[parent]:
		return r, errUnknownName
	}
	r.byArgument = true
	return r, nil
}

// lower changes only ASCII letters, since a first argument may be any bytes.
func lower(text string) string {
	b := []byte(text)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}
