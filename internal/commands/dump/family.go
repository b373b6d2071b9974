// Package dump implements DUMP and RESTORE, which move values in Redis's serialized form.
package dump

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/internal/persist/rdb"
)

// Family is DUMP and RESTORE.
var Family = command.Family{Group: "generic", ACL: "keyspace", Commands: []command.Command{
	{Name: "dump", Arity: 2, Flags: command.ReadOnly, Keys: command.OneKey, ReadAhead: command.ReadWhole, Run: dump,
		Syntax: "key", Summary: "Returns a key's value as a payload that Bitloom and Redis can restore."},
	{Name: "restore", Arity: -4, Flags: command.Write | command.DenyOOM | command.Dangerous, Keys: command.OneKey, Use: command.Overwrites, Replica: byPayload, Run: restore,
		Syntax:  "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
		Summary: "Creates a key from a payload of DUMP."},
}}

var byPayload = &command.Replication{NeedsIn: payloadFeatures, Restate: restate.FirstKey}

func payloadFeatures(args [][]byte) feature.Set { return rdb.Needs(args[3]) }
