package strs

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
)

func setUse(args [][]byte) command.KeyUse {
	switch options := args[3:]; {
	case hasWord(options, "GET"):
		return command.Edits
	case hasComparison(options):
		return command.Updates
	}
	return command.Overwrites
}

func delExUse(args [][]byte) command.KeyUse {
	if hasComparison(args[2:]) {
		return command.Removes
	}
	return command.Deletes
}

func hasComparison(args [][]byte) bool { return hasWord(args, "IFEQ", "IFNE", "IFDEQ", "IFDNE") }

func hasWord(args [][]byte, words ...string) bool {
	return slices.ContainsFunc(args, func(arg []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return command.IsWord(arg, word) })
	})
}
