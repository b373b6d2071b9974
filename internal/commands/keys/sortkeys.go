package keys

import "github.com/bitloom/bitloom/internal/command"

const sortOptionsAt = 2

var (
	sortOptions = []command.Option{{Word: "LIMIT", Values: 2}, {Word: "BY", Values: 1}, {Word: "GET", Values: 1}, {Word: "STORE", Values: 1}}
	sortKeys    = command.Keys{First: 1, Last: 1, Step: 1, Find: withDestination}
)

// withDestination adds the key after STORE. If there are several, the last one counts.
func withDestination(args [][]byte, fixed command.KeyRange) (source, destination command.KeyRange) {
	for word, at := command.NextOption(args, sortOptionsAt, sortOptions); word != ""; word, at = command.NextOption(args, at+1, sortOptions) {
		if word == "STORE" {
			destination = command.KeyRange{From: at, To: at + 1}
		}
	}
	return fixed, destination
}
