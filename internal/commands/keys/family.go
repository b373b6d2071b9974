// Package keys implements the commands that work on keys of any type, and on whole databases.
package keys

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

const (
	read      = command.ReadOnly
	write     = command.Write
	fast      = command.Fast
	allShards = command.AllShards

	expireConditions = " [NX|XX|GT|LT]"
	sortSyntax       = "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC|DESC] [ALPHA]"
	sortACL          = "set sortedset list"                      // every type that it can read
	sortFlags        = command.LocksMoreKeys | command.Dangerous // a pattern can lead to any key
)

var objectKey = command.Keys{First: 2, Last: 2, Step: 1}

// Family is the commands for keys of any type.
var Family = command.Family{Group: "generic", ACL: "keyspace", Commands: []command.Command{
	{Name: "del", Arity: -2, Flags: write, Keys: command.AllKeys, Use: command.Deletes, Replica: command.Redis70, Run: del,
		Syntax: "key [key ...]", Summary: "Deletes keys."},
	{Name: "unlink", Arity: -2, Flags: write | fast, Keys: command.AllKeys, Use: command.Deletes, Replica: command.Redis70, Run: del,
		Syntax: "key [key ...]", Summary: "Deletes keys, as DEL does."},
	{Name: "exists", Arity: -2, Flags: read | fast, Keys: command.AllKeys, Use: command.Inspects, Run: exists,
		Syntax: "key [key ...]", Summary: "Counts the given keys that exist."},
	{Name: "type", Arity: 2, Flags: read | fast, Keys: command.OneKey, Use: command.Inspects, Run: typeOf,
		Syntax: "key", Summary: "Returns the type of a key's value."},
	{Name: "touch", Arity: -2, Flags: read | fast, Keys: command.AllKeys, Use: command.Inspects, Run: touch,
		Syntax: "key [key ...]", Summary: "Marks keys as used, and counts those that exist."},
	{Name: "rename", Arity: 3, Flags: write, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Overwrites, Replica: command.Redis70, Run: rename,
		Syntax: "key newkey", Summary: "Renames a key, in place of any key with the new name."},
	{Name: "renamenx", Arity: 3, Flags: write | fast, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Creates, Replica: command.Redis70, Run: renameNX,
		Syntax: "key newkey", Summary: "Renames a key if the new name is free."},
	{Name: "copy", Arity: -3, Flags: write | command.DenyOOM, Keys: command.TwoKeys, Use: command.Reads, OtherUse: command.Overwrites, Replica: command.Redis70, Run: copyKey,
		Syntax: "source destination [DB destination-db] [REPLACE]", Summary: "Copies a key's value and expiry."},
	{Name: "move", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: move,
		Syntax: "key db", Summary: "Moves a key to another database if its name is free there."},
	{Name: "randomkey", Arity: 1, Flags: read | allShards, Run: randomKey,
		Summary: "Returns the name of a random key."},
	{Name: "object", Arity: -2, Summary: "Describes how a key is held.", Subcommands: []command.Command{
		{Name: "encoding", Arity: 3, Flags: read, Keys: objectKey, Use: command.Inspects, Run: object(encoding),
			Syntax: "key", Summary: "Returns Redis's name for the form of a value."},
		{Name: "freq", Arity: 3, Flags: read, Keys: objectKey, Use: command.Inspects, Run: object(frequency),
			Syntax: "key", Summary: "Returns a key's logarithmic count of uses, under an LFU policy."},
		{Name: "idletime", Arity: 3, Flags: read, Keys: objectKey, Use: command.Inspects, Run: object(idleTime),
			Syntax: "key", Summary: "Returns the seconds since a key was used, under an LRU or LRM policy."},
		{Name: "refcount", Arity: 3, Flags: read, Keys: objectKey, Use: command.Inspects, Run: object(referenceCount),
			Syntax: "key", Summary: "Returns 1, as every value belongs to one key."},
		{Name: "tier", Arity: 3, Flags: read, Keys: objectKey, Use: command.Inspects, Run: object(tier),
			Syntax: "key", Summary: "Returns hot, warm or cold. Only a long string can be other than hot."},
	}},
	{Name: "expire", Arity: -3, Flags: write | fast, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, Run: expire(syntax.Seconds),
		Syntax: "key seconds" + expireConditions, Summary: "Makes a key expire after some seconds."},
	{Name: "pexpire", Arity: -3, Flags: write | fast, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, Run: expire(syntax.Millis),
		Syntax: "key milliseconds" + expireConditions, Summary: "Makes a key expire after some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: write | fast, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, Run: expire(syntax.UnixSeconds),
		Syntax: "key unix-time-seconds" + expireConditions, Summary: "Makes a key expire at a Unix time."},
	{Name: "pexpireat", Arity: -3, Flags: write | fast, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, Run: expire(syntax.UnixMillis),
		Syntax: "key unix-time-milliseconds" + expireConditions, Summary: "Makes a key expire at a Unix time in milliseconds."},
	{Name: "ttl", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(syntax.Seconds),
		Syntax: "key", Summary: "Returns the seconds until a key expires."},
	{Name: "pttl", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(syntax.Millis),
		Syntax: "key", Summary: "Returns the milliseconds until a key expires."},
	{Name: "expiretime", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(syntax.UnixSeconds),
		Syntax: "key", Summary: "Returns the Unix time at which a key expires."},
	{Name: "pexpiretime", Arity: 2, Flags: read | fast, Keys: command.OneKey, Run: ttl(syntax.UnixMillis),
		Syntax: "key", Summary: "Returns the Unix time in milliseconds at which a key expires."},
	{Name: "persist", Arity: 2, Flags: write | fast, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, Run: persist,
		Syntax: "key", Summary: "Removes a key's expiry."},
	{Name: "sort", Arity: -2, Flags: write | command.DenyOOM | sortFlags, Keys: sortKeys, Use: command.Reads, OtherUse: command.Overwrites, Replica: storedResult,
		ACL: sortACL, AnyKeyOption: patternOption, Run: sortKey,
		Syntax: sortSyntax + " [STORE destination]", Summary: "Returns the elements of a list, set or sorted set in order, or stores them as a list."},
	{Name: "sort_ro", Arity: -2, Flags: read | sortFlags, Keys: command.OneKey, ACL: sortACL, AnyKeyOption: patternOption, Run: sortKey,
		Syntax: sortSyntax, Summary: "Is SORT without STORE."},
	{Name: "scan", Arity: -2, Flags: read | command.Alone | command.AllShardsInTransaction, Run: scan,
		Syntax: "cursor [MATCH pattern] [COUNT count] [TYPE type]", Summary: "Lists keys a few at a time."},
	{Name: "keys", Arity: 2, Flags: read | allShards | command.Dangerous, Run: matchingKeys,
		Syntax: "pattern", Summary: "Lists all keys that match a pattern."},
}}

// Databases is the commands for whole databases.
var Databases = command.Family{Group: "server", ACL: "keyspace", Commands: []command.Command{
	{Name: "dbsize", Arity: 1, Flags: read | fast | command.AllShardsInTransaction, Run: dbSize,
		Summary: "Counts the keys in the database."},
	{Name: "swapdb", Arity: 3, Flags: write | fast | command.Dangerous | allShards, Replica: command.Redis70, Run: swapDB,
		Syntax: "index1 index2", Summary: "Exchanges the keys of two databases."},
	{Name: "flushdb", Arity: -1, Flags: write | allShards | command.Dangerous, Replica: command.Redis70, Run: flushDB,
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes every key in the database."},
	{Name: "flushall", Arity: -1, Flags: write | allShards | command.Dangerous, Replica: command.Redis70, Run: flushAll,
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes every key in every database."},
}}
