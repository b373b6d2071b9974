package command

import "bytes"

// An Option is a word, and how many arguments follow it.
type Option struct {
	Word   string
	Values int
}

// NextOption finds the first of options in args from an index on. It returns its word and
// the index of its last value, or "" if there is none.
func NextOption(args [][]byte, from int, options []Option) (word string, at int) {
	for i := from; i < len(args); i++ {
		for _, o := range options {
			if i+o.Values < len(args) && IsWord(args[i], o.Word) {
				return o.Word, i + o.Values
			}
		}
	}
	return "", 0
}

var sortOptions = []Option{{"LIMIT", 2}, {"BY", 1}, {"GET", 1}, {"STORE", 1}}

// Sorts reports whether c is SORT or SORT_RO, whose patterns name keys too.
func (c *Command) Sorts() bool { return c.fullName == "sort" || c.fullName == "sort_ro" }

// OpenEndedOption returns the first option in args that may read any key at all, or "".
func (c *Command) OpenEndedOption(args [][]byte) string {
	if !c.Sorts() {
		return ""
	}
	word, at := NextOption(args, 2, sortOptions)
	for word != "" && word != "GET" && (word != "BY" || bytes.IndexByte(args[at], '*') < 0) {
		word, at = NextOption(args, at+1, sortOptions)
	}
	return word
}
