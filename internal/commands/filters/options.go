package filters

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
)

const errUnknownOption command.Error = "Unknown argument received"

// findOption looks for an option of a RESERVE command, and returns the arguments
// after it. Like RedisBloom it looks everywhere, even at the key.
func findOption(c *command.Call, name string) (following [][]byte, found bool) {
	args := c.Args.All()
	i := slices.IndexFunc(args, func(arg []byte) bool { return command.IsWord(arg, name) })
	return args[i+1:], i >= 0
}

// readsAsOption reports whether a RESERVE command could take a key for an option.
func readsAsOption(key []byte) bool {
	return slices.ContainsFunc([]string{"EXPANSION", "NONSCALING", "BUCKETSIZE", "MAXITERATIONS"},
		func(name string) bool { return command.IsWord(key, name) })
}

// parseInsert reads the options of an INSERT command, and returns the items after
// them. It hands each option but ITEMS to parse. RedisBloom tells options apart by
// as few letters as it can, so any word that starts with an I is ITEMS.
func parseInsert(c *command.Call, parse func(option []byte)) (items [][]byte, err error) {
	for c.Args.More() {
		if option := c.Args.Bytes(); hasLetter(option, 0, 'i') {
			items = c.Args.Rest()
		} else {
			parse(option)
		}
	}
	if len(items) == 0 {
		c.Args.Fail(c.ArityError())
	}
	return items, c.Args.Err()
}

// hasLetter reports whether word[i] is the given small letter, or its capital.
func hasLetter(word []byte, i int, letter byte) bool {
	return i < len(word) && word[i]|('a'-'A') == letter
}

// optionValue reads the value of an INSERT command's option.
func optionValue(c *command.Call) []byte {
	if c.Args.Len() == 0 {
		c.Args.Fail(c.ArityError())
	}
	return c.Args.Bytes()
}

// parseInt reads an integer, or fails the command with the error malformed.
func parseInt(c *command.Call, text []byte, malformed command.Error) int {
	n, ok := resp.ParseInt(text)
	if !ok {
		c.Args.Fail(malformed)
	}
	return int(n)
}

// parseErrorRate reads a number between 0 and 1, or fails the command.
func parseErrorRate(c *command.Call, text []byte, malformed, outOfRange command.Error) float64 {
	rate, ok := number.ParseDouble(text)
	if !ok {
		c.Args.Fail(malformed)
	} else if rate <= 0 || rate >= 1 {
		c.Args.Fail(outOfRange)
	}
	return rate
}

// checkRange fails the command unless n is from least to most.
func checkRange(c *command.Call, n, least, most int, outOfRange command.Error) {
	if n < least || n > most {
		c.Args.Fail(outOfRange)
	}
}
