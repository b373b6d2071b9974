// Package keys implements the commands that work on keys of any type, and on whole databases.
package keys

import "github.com/bitloom/bitloom/internal/command"

const (
	read      = command.ReadOnly
	write     = command.Write
	fast      = command.Fast
	allShards = command.AllShards

	expireConditions = " [NX|XX|GT|LT]"
)

// Family is the commands for keys of any type.
var Family = command.Family{Group: "generic", Commands: []command.Command{
	{Name: "del", Arity: -2, Flags: write, Keys: command.AllKeys, Run: del,
		Syntax: "key [key ...]", Summary: "Deletes keys."},
	{Name: "unlink", Arity: -2, Flags: write | fast, Keys: command.AllKeys, Run: del,
		Syntax: "key [key ...]", Summary: "Deletes keys, as DEL does."},
	{Name: "exists", Arity: -2, Flags: read | fast, Keys: command.AllKeys, Run: exists,
		Syntax: "key [key ...]", Summary: "Counts the given keys that exist."},
	{Name: "type", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: typeOf,
		Syntax: "key", Summary: "Returns the type of a key's value."},
	{Name: "expire", Arity: -3, Flags: write | fast, Keys: command.OneKey, Run: expire(command.Seconds),
		Syntax: "key seconds" + expireConditions, Summary: "Makes a key expire after some seconds."},
	{Name: "pexpire", Arity: -3, Flags: write | fast, Keys: command.OneKey, Run: expire(command.Millis),
		Syntax: "key milliseconds" + expireConditions, Summary: "Makes a key expire after some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: write | fast, Keys: command.OneKey, Run: expire(command.UnixSeconds),
		Syntax: "key unix-time-seconds" + expireConditions, Summary: "Makes a key expire at a Unix time."},
	{Name: "pexpireat", Arity: -3, Flags: write | fast, Keys: command.OneKey, Run: expire(command.UnixMillis),
		Syntax: "key unix-time-milliseconds" + expireConditions, Summary: "Makes a key expire at a Unix time in milliseconds."},
	{Name: "ttl", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(command.Seconds),
		Syntax: "key", Summary: "Returns the seconds until a key expires."},
	{Name: "pttl", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(command.Millis),
		Syntax: "key", Summary: "Returns the milliseconds until a key expires."},
	{Name: "expiretime", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(command.UnixSeconds),
		Syntax: "key", Summary: "Returns the Unix time at which a key expires."},
	{Name: "pexpiretime", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(command.UnixMillis),
		Syntax: "key", Summary: "Returns the Unix time in milliseconds at which a key expires."},
	{Name: "persist", Arity: 2, Flags: write | fast, Keys: command.OneKey, Run: persist,
		Syntax: "key", Summary: "Removes a key's expiry."},
	{Name: "scan", Arity: -2, Flags: read | command.Roams, Run: scan,
		Syntax: "cursor [MATCH pattern] [COUNT count] [TYPE type]", Summary: "Lists keys a few at a time."},
	{Name: "keys", Arity: 2, Flags: read | allShards | command.Dangerous, Run: matchingKeys,
		Syntax: "pattern", Summary: "Lists all keys that match a pattern."},
}}

// Databases is the commands for whole databases.
var Databases = command.Family{Group: "server", Commands: []command.Command{
	{Name: "dbsize", Arity: 1, Flags: read | fast | allShards, Run: dbSize,
		Summary: "Counts the keys in the database."},
	{Name: "flushdb", Arity: -1, Flags: write | allShards | command.Dangerous, Run: flushDB,
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes every key in the database."},
	{Name: "flushall", Arity: -1, Flags: write | allShards | command.Dangerous, Run: flushAll,
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes every key in every database."},
}}
