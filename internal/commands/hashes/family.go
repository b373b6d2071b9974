// Package hashes implements the hash commands, with the expiry of single fields.
package hashes

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/types/collection"
)

const (
	read  = command.ReadOnly
	write = command.Write
	grow  = command.Write | command.DenyOOM
	fast  = command.Fast

	fieldsSyntax    = " FIELDS numfields field [field ...]"
	conditionSyntax = " [NX|XX|GT|LT]" + fieldsSyntax
	deadlineSyntax  = "EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds"
)

var oneKey = command.OneKey

// Family is the hash commands.
var Family = command.Family{Group: "hash", ACL: "hash", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "hset", Arity: -4, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: command.Redis70, Run: hset, Prefetch: elements.Prefetch(2),
		Syntax: "key field value [field value ...]", Summary: "Sets fields, and counts the new ones."},
	{Name: "hmset", Arity: -4, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: command.Redis70, Run: hmset, Prefetch: elements.Prefetch(2),
		Syntax: "key field value [field value ...]", Summary: "Sets fields."},
	{Name: "hsetnx", Arity: 4, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: hsetnx, Prefetch: elements.Prefetch(2),
		Syntax: "key field value", Summary: "Sets a field that does not exist yet."},
	{Name: "hsetex", Arity: -6, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: hsetex, Prefetch: elements.Prefetch(-2),
		Syntax:  "key [FNX|FXX] [" + deadlineSyntax + "|KEEPTTL] FIELDS numfields field value [field value ...]",
		Summary: "Sets fields and their expiry."},
	{Name: "hincrby", Arity: 4, Flags: grow | fast, Keys: oneKey, Use: command.Edits, Replica: command.Redis70, Run: hincrby, Prefetch: elements.Prefetch(2),
		Syntax: "key field increment", Summary: "Adds an integer to a field."},
	{Name: "hincrbyfloat", Arity: 4, Flags: grow | fast, Keys: oneKey, Use: command.Edits, Replica: command.Redis70, Run: hincrbyfloat, Prefetch: elements.Prefetch(2),
		Syntax: "key field increment", Summary: "Adds a floating-point number to a field."},
	{Name: "hdel", Arity: -3, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: elements.Remove(collection.Hash), Prefetch: elements.Prefetch(2),
		Syntax: "key field [field ...]", Summary: "Deletes fields."},

	{Name: "hget", Arity: 3, Flags: read | fast, Keys: oneKey, Run: hget, Prefetch: elements.Prefetch(2),
		Syntax: "key field", Summary: "Returns a field's value."},
	{Name: "hmget", Arity: -3, Flags: read | fast, Keys: oneKey, Run: hmget, Prefetch: elements.Prefetch(2),
		Syntax: "key field [field ...]", Summary: "Returns the values of several fields."},
	{Name: "hgetdel", Arity: -5, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Rewritten, Run: hgetdel, Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Returns the values of fields, and deletes them."},
	{Name: "hgetex", Arity: -5, Flags: write | fast, Keys: oneKey, Use: command.Edits, Replica: fieldExpiry, Run: hgetex, Prefetch: elements.Prefetch(-1),
		Syntax: "key [" + deadlineSyntax + "|PERSIST]" + fieldsSyntax, Summary: "Returns the values of fields, and changes their expiry."},
	{Name: "hexists", Arity: 3, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: elements.Has(collection.Hash), Prefetch: elements.Prefetch(2),
		Syntax: "key field", Summary: "Tells whether a field exists."},
	{Name: "hstrlen", Arity: 3, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: hstrlen, Prefetch: elements.Prefetch(2),
		Syntax: "key field", Summary: "Returns the length in bytes of a field's value."},
	{Name: "hlen", Arity: 2, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: elements.Len(collection.Hash), Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Counts the fields of a hash."},
	{Name: "hgetall", Arity: 2, Flags: read, Keys: oneKey, Run: list(names | values), Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Returns all fields with their values."},
	{Name: "hkeys", Arity: 2, Flags: read, Keys: oneKey, Run: list(names), Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Returns the names of all fields."},
	{Name: "hvals", Arity: 2, Flags: read, Keys: oneKey, Run: list(values), Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Returns the values of all fields."},
	{Name: "hrandfield", Arity: -2, Flags: read, Keys: oneKey, Run: elements.Random(collection.Hash),
		Syntax: "key [count [WITHVALUES]]", Summary: "Picks fields at random; a negative count allows repeats."},
	{Name: "hscan", Arity: -3, Flags: read, Keys: oneKey, Run: elements.Scan(collection.Hash),
		Syntax: "key cursor [MATCH pattern] [COUNT count] [NOVALUES]", Summary: "Lists fields a few at a time."},

	{Name: "hexpire", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: expire(syntax.Seconds), Prefetch: elements.Prefetch(-1),
		Syntax: "key seconds" + conditionSyntax, Summary: "Makes fields expire after some seconds."},
	{Name: "hpexpire", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: expire(syntax.Millis), Prefetch: elements.Prefetch(-1),
		Syntax: "key milliseconds" + conditionSyntax, Summary: "Makes fields expire after some milliseconds."},
	{Name: "hexpireat", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: expire(syntax.UnixSeconds), Prefetch: elements.Prefetch(-1),
		Syntax: "key unix-time-seconds" + conditionSyntax, Summary: "Makes fields expire at a Unix time."},
	{Name: "hpexpireat", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: expire(syntax.UnixMillis), Prefetch: elements.Prefetch(-1),
		Syntax: "key unix-time-milliseconds" + conditionSyntax, Summary: "Makes fields expire at a Unix time in milliseconds."},
	{Name: "hpersist", Arity: -5, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: fieldExpiry, Run: hpersist, Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Removes the expiry of fields."},
	{Name: "httl", Arity: -5, Flags: read | fast, Keys: oneKey, Run: ttl(syntax.Seconds), Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Returns the seconds until fields expire."},
	{Name: "hpttl", Arity: -5, Flags: read | fast, Keys: oneKey, Run: ttl(syntax.Millis), Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Returns the milliseconds until fields expire."},
	{Name: "hexpiretime", Arity: -5, Flags: read | fast, Keys: oneKey, Run: ttl(syntax.UnixSeconds), Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Returns the Unix times at which fields expire."},
	{Name: "hpexpiretime", Arity: -5, Flags: read | fast, Keys: oneKey, Run: ttl(syntax.UnixMillis), Prefetch: elements.Prefetch(-1),
		Syntax: "key" + fieldsSyntax, Summary: "Returns the Unix times in milliseconds at which fields expire."},
}}

var fieldExpiry = &command.Replication{Needs: feature.FieldExpiry}
