// Package strs implements the string commands.
package strs

import "github.com/bitloom/bitloom/internal/command"

const (
	read  = command.ReadOnly
	write = command.Write | command.DenyOOM
	fast  = command.Fast
)

// Family is the string commands.
var Family = command.Family{Group: "string", Commands: []command.Command{
	{Name: "get", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: get,
		Syntax: "key", Summary: "Returns a string."},
	{Name: "set", Arity: -3, Flags: write, Keys: command.OneKey, Run: set,
		Syntax: "key value [NX|XX|IFEQ old|IFNE old|IFDEQ digest|IFDNE digest] [GET] " +
			"[EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]",
		Summary: "Stores a string in place of any value."},
	{Name: "strlen", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: strlen,
		Syntax: "key", Summary: "Returns a string's length in bytes."},
	{Name: "append", Arity: 3, Flags: write | fast, Keys: command.OneKey, Run: appendTo,
		Syntax: "key value", Summary: "Adds bytes to the end of a string."},
	{Name: "getrange", Arity: 4, Flags: read, Keys: command.OneKey, Run: getRange,
		Syntax: "key start end", Summary: "Returns part of a string."},
	{Name: "setrange", Arity: 4, Flags: write, Keys: command.OneKey, Run: setRange,
		Syntax: "key offset value", Summary: "Overwrites part of a string, padding it with zeros."},
}}
