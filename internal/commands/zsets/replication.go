package zsets

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/internal/net/number"
)

var (
	combined    = &command.Replication{NeedsIn: unusualOptions, Ambiguous: orderMatters, Restate: restate.FirstKey}
	storedRange = &command.Replication{NeedsIn: unusualOptions, Restate: restate.FirstKey}
)

// unusualOptions finds AGGREGATE COUNT and unusual scores. It may take a key's name for one, which does no harm.
func unusualOptions(args [][]byte) feature.Set {
	return feature.Extensions.If(slices.ContainsFunc(args, func(arg []byte) bool { return command.IsWord(arg, "COUNT") || isUnusual(arg) }))
}

// orderMatters reports whether a union or intersection has options or more than two sources. Servers
// take the sources in different orders, which changes how sums round and what zero times infinity gives.
func orderMatters(args [][]byte) bool {
	const withTwoSources = 5
	return len(args) > withTwoSources
}

// respelling is for a command in which, back from the end to the key, one argument
// in every step is a score or an option.
func respelling(step int) *command.Replication {
	const afterKey = 2
	return &command.Replication{
		NeedsIn: func(args [][]byte) feature.Set {
			for i := len(args) - step; i >= afterKey; i -= step {
				if isUnusual(args[i]) {
					return feature.Extensions
				}
			}
			return feature.None
		},
		Restate: func(c *command.Call) error {
			args := slices.Clone(c.Args.All())
			for i := len(args) - step; i >= afterKey; i -= step {
				if isUnusual(args[i]) {
					args[i] = inDecimal(args[i])
				}
			}
			args[0] = []byte(c.Command.Name) // the client may know it by another
			c.Tx.Relay(args...)
			return nil
		},
	}
}

// isUnusual reports whether a score is spelled as only Redis reads it, not Valkey: in hexadecimal, or after a space.
func isUnusual(score []byte) bool {
	score = bytes.TrimLeft(score, "(+-")
	return len(score) > 1 && (score[0] <= ' ' || score[0] == '0' && (score[1] == 'x' || score[1] == 'X'))
}

func inDecimal(score []byte) []byte {
	digits := bytes.TrimPrefix(score, []byte("("))
	x, _ := number.ParseLooseDouble(digits)
	return strconv.AppendFloat(slices.Clone(score[:len(score)-len(digits)]), x, 'g', -1, 64)
}
