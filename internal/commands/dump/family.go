// Package dump implements DUMP and RESTORE, which move values in Redis's serialized form.
package dump

import "github.com/bitloom/bitloom/internal/command"

// Family is DUMP and RESTORE.
var Family = command.Family{Group: "generic", Commands: []command.Command{
	{Name: "dump", Arity: 2, Flags: command.ReadOnly, Keys: command.OneKey, Run: dump,
		Syntax: "key", Summary: "Returns a key's value as a payload that Bitloom and Redis can restore."},
	{Name: "restore", Arity: -4, Flags: command.Write | command.DenyOOM | command.Dangerous, Keys: command.OneKey, Run: restore,
		Syntax:  "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
		Summary: "Creates a key from a payload of DUMP."},
}}
