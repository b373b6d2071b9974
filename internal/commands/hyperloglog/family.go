// Package hyperloglog implements the PF commands.
package hyperloglog

import "github.com/bitloom/bitloom/internal/command"

const write = command.Write | command.DenyOOM

// Family is the HyperLogLog commands.
var Family = command.Family{Group: "hyperloglog", ACL: "hyperloglog", Commands: []command.Command{
	{Name: "pfadd", Arity: -2, Flags: write | command.Fast, Keys: command.OneKey, Use: command.Inserts, Replica: command.Redis70, ReadAhead: readHead, Run: add, Prefetch: prefetchAdd,
		Syntax: "key [element ...]", Summary: "Adds elements to a HyperLogLog."},
	{Name: "pfcount", Arity: -2, Flags: command.ReadOnly, Keys: command.AllKeys, Use: command.Refreshes, ReadAhead: readHead, Run: count,
		Syntax: "key [key ...]", Summary: "Estimates how many distinct elements some HyperLogLogs hold together."},
	{Name: "pfmerge", Arity: -2, Flags: write, Keys: command.AllKeys, Use: command.Merges, OtherUse: command.Reads, Replica: command.Redis70, ReadAhead: readHead, Run: merge,
		Syntax: "destination [source ...]", Summary: "Adds the elements of other HyperLogLogs to one."},
	{Name: "pfdebug", Arity: 3, Flags: write | command.Admin, Keys: command.Keys{First: 2, Last: 2, Step: 1}, Use: command.Refreshes, Replica: command.Redis70, ReadAhead: readHead, Run: debug,
		Syntax: "GETREG|DECODE|ENCODING|TODENSE key", Summary: "Shows or changes how a HyperLogLog is encoded."},
	{Name: "pfselftest", Arity: 1, Flags: command.Admin | command.Alone, Run: selfTest,
		Summary: "Checks HyperLogLog's encodings and accuracy on this machine."},
}}
