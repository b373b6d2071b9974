package keys

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

const sortOptionsAt = 2

var (
	sortOptions = []syntax.Option{{Word: "LIMIT", Values: 2}, {Word: "BY", Values: 1}, {Word: "GET", Values: 1}, {Word: "STORE", Values: 1}}
	sortKeys    = syntax.KeyAndDestination(destinationAt)
)

// destinationAt returns the index of the key after the last STORE, or zero.
func destinationAt(args [][]byte) (index int) {
	for word, at := syntax.NextOption(args, sortOptionsAt, sortOptions); word != ""; word, at = syntax.NextOption(args, at+1, sortOptions) {
		if word == "STORE" {
			index = at
		}
	}
	return index
}

// patternOption returns the first GET, or BY with a pattern, or else "".
func patternOption(args [][]byte) string {
	word, at := syntax.NextOption(args, sortOptionsAt, sortOptions)
	for word != "" && word != "GET" && (word != "BY" || bytes.IndexByte(args[at], '*') < 0) {
		word, at = syntax.NextOption(args, at+1, sortOptions)
	}
	return word
}

// storedResult covers every form with STORE: servers differ on ties, on the spelling of numbers
// and on zero bytes, and all of that depends on the data.
var storedResult = restate.Stored(destinationAt)
