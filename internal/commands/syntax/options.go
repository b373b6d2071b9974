package command

import "slices"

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

// Always is a SecretFrom that hides the arguments from a fixed index on.
func Always(index int) func(args [][]byte) int { return func([][]byte) int { return index } }

// After is a SecretFrom that hides everything after the first argument that introduces a secret.
func After(introduces func(arg []byte) bool) func(args [][]byte) int {
	return func(args [][]byte) int {
		if at := slices.IndexFunc(args, introduces); at >= 0 {
			return at + 1
		}
		return len(args)
	}
}
