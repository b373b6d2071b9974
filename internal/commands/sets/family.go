// Package sets implements the set commands.
package sets

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/types/collection"
)

const (
	read  = command.ReadOnly
	write = command.Write
	grow  = command.Write | command.DenyOOM
	fast  = command.Fast
)

var oneKey, allKeys = command.OneKey, command.AllKeys

// Family is the set commands.
var Family = command.Family{Group: "set", ACL: "set", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "sadd", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: sadd, Prefetch: elements.Prefetch(2),
		Syntax: "key member [member ...]", Summary: "Adds members, and counts the new ones."},
	{Name: "srem", Arity: -3, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: elements.Remove(collection.Set), Prefetch: elements.Prefetch(2),
		Syntax: "key member [member ...]", Summary: "Removes members."},
	{Name: "smove", Arity: 4, Flags: write | fast, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Inserts, Replica: command.Redis70, Run: smove, Prefetch: elements.Prefetch(3),
		Syntax: "source destination member", Summary: "Moves a member from one set to another."},
	{Name: "spop", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Redis70, Run: spop,
		Syntax: "key [count]", Summary: "Removes and returns members picked at random."},

	{Name: "scard", Arity: 2, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: elements.Len(collection.Set), Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Counts the members of a set."},
	{Name: "sismember", Arity: 3, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: elements.Has(collection.Set), Prefetch: elements.Prefetch(2),
		Syntax: "key member", Summary: "Tells whether a set has a member."},
	{Name: "smismember", Arity: -3, Flags: read | fast, Keys: oneKey, Run: smismember, Prefetch: elements.Prefetch(2),
		Syntax: "key member [member ...]", Summary: "Tells which of several members a set has."},
	{Name: "smembers", Arity: 2, Flags: read, Keys: oneKey, Run: smembers, Prefetch: elements.Prefetch(-1),
		Syntax: "key", Summary: "Returns all members."},
	{Name: "srandmember", Arity: -2, Flags: read, Keys: oneKey, Run: elements.Random(collection.Set),
		Syntax: "key [count]", Summary: "Picks members at random; a negative count allows repeats."},
	{Name: "sscan", Arity: -3, Flags: read, Keys: oneKey, Run: elements.Scan(collection.Set),
		Syntax: "key cursor [MATCH pattern] [COUNT count]", Summary: "Lists members a few at a time."},

	{Name: "sinter", Arity: -2, Flags: read, Keys: allKeys, Run: sinter,
		Syntax: "key [key ...]", Summary: "Returns the members that all the sets have."},
	{Name: "sintercard", Arity: -3, Flags: read, Keys: command.Keys{First: 2, Step: 1, Counted: true}, Run: sintercard,
		Syntax: "numkeys key [key ...] [LIMIT limit]", Summary: "Counts the members that all the sets have."},
	{Name: "sunion", Arity: -2, Flags: read, Keys: allKeys, Run: listedUnion.reply,
		Syntax: "key [key ...]", Summary: "Returns the members that any of the sets has."},
	{Name: "sdiff", Arity: -2, Flags: read, Keys: allKeys, Run: difference.reply,
		Syntax: "key [key ...]", Summary: "Returns the members that only the first set has."},
	{Name: "sinterstore", Arity: -3, Flags: grow, Keys: allKeys, Use: command.Overwrites, OtherUse: command.Reads, Replica: command.Redis70, Run: intersection.store,
		Syntax: "destination key [key ...]", Summary: "Stores the members that all the sets have."},
	{Name: "sunionstore", Arity: -3, Flags: grow, Keys: allKeys, Use: command.Overwrites, OtherUse: command.Reads, Replica: command.Redis70, Run: union.store,
		Syntax: "destination key [key ...]", Summary: "Stores the members that any of the sets has."},
	{Name: "sdiffstore", Arity: -3, Flags: grow, Keys: allKeys, Use: command.Overwrites, OtherUse: command.Reads, Replica: command.Redis70, Run: difference.store,
		Syntax: "destination key [key ...]", Summary: "Stores the members that only the first set has."},
}}
