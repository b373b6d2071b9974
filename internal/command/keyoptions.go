package command

import "bytes"

// This file finds the keys that options name, which Keys cannot place. Their commands lock all shards.

// An option is a word, and how many arguments follow it.
type option struct {
	word   string
	values int
}

var (
	sortOptions    = []option{{"LIMIT", 2}, {"BY", 1}, {"GET", 1}, {"STORE", 1}}
	migrateOptions = []option{{"AUTH", 1}, {"AUTH2", 2}, {"KEYS", 1}}
)

// nextOption finds the first of options in args from an index on. It returns its word and
// the index of its last value, or "" if there is none.
func nextOption(args [][]byte, from int, options []option) (word string, at int) {
	for i := from; i < len(args); i++ {
		for _, o := range options {
			if i+o.values < len(args) && IsWord(args[i], o.word) {
				return o.word, i + o.values
			}
		}
	}
	return "", 0
}

// Sorts reports whether c is SORT or SORT_RO, whose patterns name keys too.
func (c *Command) Sorts() bool { return c.fullName == "sort" || c.fullName == "sort_ro" }

// OpenEndedOption returns the first option in args that may read any key at all, or "".
func (c *Command) OpenEndedOption(args [][]byte) string {
	if !c.Sorts() {
		return ""
	}
	word, at := nextOption(args, 2, sortOptions)
	for word != "" && word != "GET" && (word != "BY" || bytes.IndexByte(args[at], '*') < 0) {
		word, at = nextOption(args, at+1, sortOptions)
	}
	return word
}

// optionKeys returns the run of further keys in args.
func (c *Command) optionKeys(args [][]byte) (keys [][]byte) {
	switch {
	case c.fullName == "sort":
		for word, at := nextOption(args, 2, sortOptions); word != ""; word, at = nextOption(args, at+1, sortOptions) {
			if word == "STORE" {
				keys = args[at : at+1]
			}
		}
	case c.Keys.Listed:
		for word, at := nextOption(args, -c.Arity, migrateOptions); word != ""; word, at = nextOption(args, at+1, migrateOptions) {
			if word == "KEYS" {
				return args[at:]
			}
		}
	}
	return keys
}
