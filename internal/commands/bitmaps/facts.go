package bitmaps

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
)

// newOperators is for BITOP, of whose operators Redis 7.0 has four.
var newOperators = &command.Replication{Restate: restate.FirstKey, NeedsIn: func(args [][]byte) feature.Set {
	isOld := slices.ContainsFunc([]string{"AND", "OR", "XOR", "NOT"}, func(op string) bool { return command.IsWord(args[1], op) })
	return feature.Extensions.If(!isOld)
}}

// passedOn is for commands that come only from a primary, and go to replicas as they came.
var passedOn = &command.Replication{Needs: feature.Extensions}

// bitFieldUse lets a user who may only read run a BITFIELD that only has GETs.
func bitFieldUse(args [][]byte) command.KeyUse {
	for operations := args[2:]; len(operations) > 0; {
		switch {
		case len(operations) > 2 && command.IsWord(operations[0], "GET"):
			operations = operations[3:]
		case len(operations) > 1 && command.IsWord(operations[0], "OVERFLOW"):
			operations = operations[2:]
		default:
			return command.Edits
		}
	}
	return command.Reads
}
