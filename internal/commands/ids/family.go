// Package ids implements the commands of dictionaries, which turn ids of any spelling
// into the offsets of bitmaps and back. A missing key is an empty dictionary.
package ids

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
)

const (
	read  = command.ReadOnly | command.Fast
	write = command.Write | command.DenyOOM | command.Fast
)

// Family is the dictionary commands.
var Family = command.Family{Group: "bitmap", ACL: "bitmap", Commands: []command.Command{
	{Name: "id.assign", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Edits, Replica: needsDictionaries, Run: assign, Prefetch: prefetchID(2),
		Syntax: "key id [id ...]", Summary: "Returns the offset of each id in a dictionary, giving each new id the next one."},
	{Name: "id.mark", Arity: -4, Flags: write, Keys: command.Keys{First: 1, Last: 2, Step: 1}, Use: command.Edits, OtherUse: command.Updates, Replica: needsDictionaries, Run: mark, Prefetch: prefetchID(3),
		Syntax: "dictionary-key bitmap-key id [id ...]", Summary: "Sets the bit of each id in a bitmap, giving each new id the next offset, and returns how many bits were clear."},
	{Name: "id.forget", Arity: -3, Flags: command.Write | command.Fast, Keys: command.OneKey, Use: command.Removes, Replica: needsDictionaries, Run: forget, Prefetch: prefetchID(2),
		Syntax: "key id [id ...]", Summary: "Erases ids from a dictionary, and returns how many it knew. Their offsets are not given out again."},
	{Name: "id.offsets", Arity: -3, Flags: read, Keys: command.OneKey, Run: offsets, Prefetch: prefetchID(2),
		Syntax: "key id [id ...]", Summary: "Returns the offset of each id in a dictionary, or null if it has none."},
	{Name: "id.names", Arity: -3, Flags: read, Keys: command.OneKey, Run: names,
		Syntax: "key offset [offset ...]", Summary: "Returns the id that has each offset in a dictionary, or null if none has."},
	{Name: "id.card", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, Run: card,
		Syntax: "key", Summary: "Returns the number of offsets that a dictionary has given out, those of forgotten ids included."},
}}

var needsDictionaries = &command.Replication{Needs: feature.Dictionaries}
