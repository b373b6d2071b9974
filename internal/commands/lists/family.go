// Package lists implements the list commands.
package lists

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/value"
)

const (
	read     = command.ReadOnly
	write    = command.Write
	grow     = command.Write | command.DenyOOM
	fast     = command.Fast
	blocking = command.Blocking

	pushSyntax = "key element [element ...]"
	moveSyntax = "source destination <LEFT|RIGHT> <LEFT|RIGHT>"
	mpopSyntax = "numkeys key [key ...] <LEFT|RIGHT> [COUNT count]"
)

var oneKey = command.OneKey

// Family is the list commands.
var Family = command.Family{Group: "list", ACL: "list", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "lpush", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: left.push, Prefetch: prefetch,
		Syntax: pushSyntax, Summary: "Adds elements at the head, and returns the length."},
	{Name: "rpush", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: right.push, Prefetch: prefetch,
		Syntax: pushSyntax, Summary: "Adds elements at the tail, and returns the length."},
	{Name: "lpushx", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: left.pushIfExists, Prefetch: prefetch,
		Syntax: pushSyntax, Summary: "Adds elements at the head of a list that exists."},
	{Name: "rpushx", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: right.pushIfExists, Prefetch: prefetch,
		Syntax: pushSyntax, Summary: "Adds elements at the tail of a list that exists."},
	{Name: "lpop", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Redis70, Run: left.pop, Prefetch: prefetch,
		Syntax: "key [count]", Summary: "Removes and returns elements at the head."},
	{Name: "rpop", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Redis70, Run: right.pop, Prefetch: prefetch,
		Syntax: "key [count]", Summary: "Removes and returns elements at the tail."},
	{Name: "lmpop", Arity: -4, Flags: write, Keys: command.Keys{First: 2, Step: 1, Counted: true}, Use: command.Takes, Replica: command.Redis70, Run: lmpop,
		Syntax: mpopSyntax, Summary: "Pops elements from the first list that has any."},
	{Name: "lmove", Arity: 5, Flags: grow, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Inserts, Replica: command.Redis70, Run: lmove, Prefetch: prefetch,
		Syntax: moveSyntax, Summary: "Moves an element from an end of one list to an end of another."},
	{Name: "rpoplpush", Arity: 3, Flags: grow, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Inserts, Replica: command.Redis70, Run: rpoplpush, Prefetch: prefetch,
		Syntax: "source destination", Summary: "Moves the tail of one list to the head of another."},

	{Name: "blpop", Arity: -3, Flags: write | blocking, Keys: command.AllButLast, Use: command.Takes, Replica: command.Redis70, Run: left.popOrWait,
		Syntax: "key [key ...] timeout", Summary: "Pops the head of the first list that has one, waiting if none has."},
	{Name: "brpop", Arity: -3, Flags: write | blocking, Keys: command.AllButLast, Use: command.Takes, Replica: command.Redis70, Run: right.popOrWait,
		Syntax: "key [key ...] timeout", Summary: "Pops the tail of the first list that has one, waiting if none has."},
	{Name: "blmpop", Arity: -5, Flags: write | blocking, Keys: command.Keys{First: 3, Step: 1, Counted: true}, Use: command.Takes, Replica: command.Redis70, Run: lmpop,
		Syntax: "timeout " + mpopSyntax, Summary: "Is LMPOP that waits for an element."},
	{Name: "blmove", Arity: 6, Flags: grow | blocking, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Inserts, Replica: command.Redis70, Run: lmove,
		Syntax: moveSyntax + " timeout", Summary: "Is LMOVE that waits for an element."},
	{Name: "brpoplpush", Arity: 4, Flags: grow | blocking, Keys: command.TwoKeys, Use: command.Takes, OtherUse: command.Inserts, Replica: command.Redis70, Run: rpoplpush,
		Syntax: "source destination timeout", Summary: "Is RPOPLPUSH that waits for an element."},

	{Name: "llen", Arity: 2, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: llen,
		Syntax: "key", Summary: "Counts the elements of a list."},
	{Name: "lindex", Arity: 3, Flags: read, Keys: oneKey, Run: lindex, Prefetch: prefetch,
		Syntax: "key index", Summary: "Returns the element at an index; negative ones count from the tail."},
	{Name: "lrange", Arity: 4, Flags: read, Keys: oneKey, Run: lrange, Prefetch: prefetch,
		Syntax: "key start stop", Summary: "Returns the elements between two indexes, inclusive."},
	{Name: "lpos", Arity: -3, Flags: read, Keys: oneKey, Run: lpos, Prefetch: prefetch,
		Syntax: "key element [RANK rank] [COUNT num-matches] [MAXLEN len]", Summary: "Returns the indexes at which an element is."},

	{Name: "lset", Arity: 4, Flags: grow, Keys: oneKey, Use: command.Updates, Replica: command.Redis70, Run: lset, Prefetch: prefetch,
		Syntax: "key index element", Summary: "Replaces the element at an index."},
	{Name: "linsert", Arity: 5, Flags: grow, Keys: oneKey, Use: command.Inserts, Replica: command.Redis70, Run: linsert, Prefetch: prefetch,
		Syntax: "key <BEFORE|AFTER> pivot element", Summary: "Adds an element beside the first that equals the pivot."},
	{Name: "lrem", Arity: 4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: lrem, Prefetch: prefetch,
		Syntax: "key count element", Summary: "Removes equal elements: so many from the head, from the tail if negative, or all if 0."},
	{Name: "ltrim", Arity: 4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: ltrim, Prefetch: prefetch,
		Syntax: "key start stop", Summary: "Keeps only the elements between two indexes."},
}}

func prefetch(object value.Object, _ [][]byte) (none command.Hint) {
	if l, ok := object.(*list.List); ok {
		l.Prefetch()
	}
	return none
}
