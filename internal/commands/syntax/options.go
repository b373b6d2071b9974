// Package syntax reads the arguments that several families share: deadlines, ranges, and the options of scans.
package syntax

import (
	"github.com/bitloom/bitloom/internal/command"
)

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
			if i+o.Values < len(args) && command.IsWord(args[i], o.Word) {
				return o.Word, i + o.Values
			}
		}
	}
	return "", 0
}

// KeyAndDestination places a command's keys: its first argument, and the one whose index destinationAt returns, unless that is zero.
func KeyAndDestination(destinationAt func(args [][]byte) int) command.Keys {
	return command.Keys{First: 1, Last: 1, Step: 1, Find: func(args [][]byte, fixed command.KeyRange) (source, destination command.KeyRange) {
		if at := destinationAt(args); at > 0 {
			destination = command.KeyRange{From: at, To: at + 1}
		}
		return fixed, destination
	}}
}
