// Package zsets implements the sorted-set commands, and the geospatial ones that are built on them.
package zsets

import "github.com/bitloom/bitloom/internal/command"

const (
	read     = command.ReadOnly
	write    = command.Write
	grow     = command.Write | command.DenyOOM
	fast     = command.Fast
	blocking = command.Blocking
)

var (
	oneKey         = command.OneKey
	counted        = command.Keys{First: 2, Step: 1, Counted: true}
	oneThenCounted = command.Keys{First: 1, Step: 1, Except: 2, Counted: true}
)

const (
	limit    = " [LIMIT offset count]"
	anyRange = " [BYSCORE|BYLEX] [REV]" + limit
	sources  = "numkeys key [key ...]"
	weighted = sources + " [WEIGHTS weight [weight ...]] [AGGREGATE <SUM|MIN|MAX|COUNT>]"
	manyPops = sources + " <MIN|MAX> [COUNT count]"
)

// Family is the sorted-set commands.
var Family = command.Family{Group: "sorted-set", ACL: "sortedset", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "zadd", Arity: -4, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: respelling(2), Run: zadd, Prefetch: prefetchLast,
		Syntax: "key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]", Summary: "Adds members or changes their scores, and counts the new ones."},
	{Name: "zincrby", Arity: 4, Flags: grow | fast, Keys: oneKey, Use: command.Edits, Replica: respelling(2), Run: zincrby, Prefetch: prefetchLast,
		Syntax: "key increment member", Summary: "Adds to a member's score."},
	{Name: "zrem", Arity: -3, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: zrem, Prefetch: prefetchLast,
		Syntax: "key member [member ...]", Summary: "Removes members."},
	{Name: "zremrangebyrank", Arity: 4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: byRank.remove,
		Syntax: "key start stop", Summary: "Removes the members between two ranks."},
	{Name: "zremrangebyscore", Arity: 4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: respelling(1), Run: byScore.remove,
		Syntax: "key min max", Summary: "Removes the members between two scores."},
	{Name: "zremrangebylex", Arity: 4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: command.Redis70, Run: byLex.remove,
		Syntax: "key min max", Summary: "Removes the members between two strings, where all scores are equal."},

	{Name: "zcard", Arity: 2, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: zcard,
		Syntax: "key", Summary: "Counts the members of a sorted set."},
	{Name: "zcount", Arity: 4, Flags: read | fast, Keys: oneKey, Run: byScore.count,
		Syntax: "key min max", Summary: "Counts the members between two scores."},
	{Name: "zlexcount", Arity: 4, Flags: read | fast, Keys: oneKey, Run: byLex.count,
		Syntax: "key min max", Summary: "Counts the members between two strings, where all scores are equal."},
	{Name: "zscore", Arity: 3, Flags: read | fast, Keys: oneKey, Run: scores(false), Prefetch: prefetchLast,
		Syntax: "key member", Summary: "Returns a member's score."},
	{Name: "zmscore", Arity: -3, Flags: read | fast, Keys: oneKey, Run: scores(true), Prefetch: prefetchLast,
		Syntax: "key member [member ...]", Summary: "Returns the scores of several members."},
	{Name: "zrank", Arity: -3, Flags: read | fast, Keys: oneKey, Run: rank(false), Prefetch: prefetchLast,
		Syntax: "key member [WITHSCORE]", Summary: "Returns a member's place, counting from the lowest score."},
	{Name: "zrevrank", Arity: -3, Flags: read | fast, Keys: oneKey, Run: rank(true), Prefetch: prefetchLast,
		Syntax: "key member [WITHSCORE]", Summary: "Returns a member's place, counting from the highest score."},
	{Name: "zrandmember", Arity: -2, Flags: read, Keys: oneKey, Run: zrandmember,
		Syntax: "key [count [WITHSCORES]]", Summary: "Picks members at random; a negative count allows repeats."},
	{Name: "zscan", Arity: -3, Flags: read, Keys: oneKey, Run: zscan,
		Syntax: "key cursor [MATCH pattern] [COUNT count]", Summary: "Lists members and their scores a few at a time."},

	{Name: "zrange", Arity: -4, Flags: read, Keys: oneKey, Run: query{open: true}.reply, Prefetch: prefetchLast,
		Syntax: "key start stop" + anyRange + " [WITHSCORES]", Summary: "Returns the members between two ranks, scores or strings."},
	{Name: "zrangestore", Arity: -5, Flags: grow, Keys: command.TwoKeys, Use: command.Overwrites, OtherUse: command.Reads, Replica: storedRange, Run: zrangestore,
		Syntax: "destination source start stop" + anyRange, Summary: "Stores the members between two ranks, scores or strings."},
	{Name: "zrevrange", Arity: -4, Flags: read, Keys: oneKey, Run: query{backward: true}.reply, Prefetch: prefetchLast,
		Syntax: "key start stop [WITHSCORES]", Summary: "Returns the members between two ranks, highest first."},
	{Name: "zrangebyscore", Arity: -4, Flags: read, Keys: oneKey, Run: query{by: byScore}.reply,
		Syntax: "key min max [WITHSCORES]" + limit, Summary: "Returns the members between two scores."},
	{Name: "zrevrangebyscore", Arity: -4, Flags: read, Keys: oneKey, Run: query{by: byScore, backward: true}.reply,
		Syntax: "key max min [WITHSCORES]" + limit, Summary: "Returns the members between two scores, highest first."},
	{Name: "zrangebylex", Arity: -4, Flags: read, Keys: oneKey, Run: query{by: byLex}.reply,
		Syntax: "key min max" + limit, Summary: "Returns the members between two strings, where all scores are equal."},
	{Name: "zrevrangebylex", Arity: -4, Flags: read, Keys: oneKey, Run: query{by: byLex, backward: true}.reply,
		Syntax: "key max min" + limit, Summary: "Returns the members between two strings, last first, where all scores are equal."},

	{Name: "zpopmin", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Redis70, Run: lowest.pop, Prefetch: prefetchLast,
		Syntax: "key [count]", Summary: "Removes and returns the members with the lowest scores."},
	{Name: "zpopmax", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Takes, Replica: command.Redis70, Run: highest.pop, Prefetch: prefetchLast,
		Syntax: "key [count]", Summary: "Removes and returns the members with the highest scores."},
	{Name: "zmpop", Arity: -4, Flags: write, Keys: counted, Use: command.Takes, Replica: command.Redis70, Run: zmpop,
		Syntax: manyPops, Summary: "Pops members from the first of the keys that exists."},
	{Name: "bzpopmin", Arity: -3, Flags: write | blocking | fast, Keys: command.AllButLast, Use: command.Takes, Replica: command.Redis70, Run: lowest.await,
		Syntax: "key [key ...] timeout", Summary: "Pops the lowest member of the first key that exists, or waits for one."},
	{Name: "bzpopmax", Arity: -3, Flags: write | blocking | fast, Keys: command.AllButLast, Use: command.Takes, Replica: command.Redis70, Run: highest.await,
		Syntax: "key [key ...] timeout", Summary: "Pops the highest member of the first key that exists, or waits for one."},
	{Name: "bzmpop", Arity: -5, Flags: write | blocking, Keys: command.Keys{First: 3, Step: 1, Counted: true}, Use: command.Takes, Replica: command.Redis70, Run: zmpop,
		Syntax: "timeout " + manyPops, Summary: "Pops members from the first of the keys that exists, or waits for one."},

	{Name: "zunion", Arity: -3, Flags: read, Keys: counted, Run: union.reply,
		Syntax: weighted + " [WITHSCORES]", Summary: "Returns the members that any of the sets has, with their scores combined."},
	{Name: "zinter", Arity: -3, Flags: read, Keys: counted, Run: intersection.reply,
		Syntax: weighted + " [WITHSCORES]", Summary: "Returns the members that all the sets have, with their scores combined."},
	{Name: "zdiff", Arity: -3, Flags: read, Keys: counted, Run: difference.reply,
		Syntax: sources + " [WITHSCORES]", Summary: "Returns the members that only the first set has."},
	{Name: "zintercard", Arity: -3, Flags: read, Keys: counted, Run: zintercard,
		Syntax: sources + " [LIMIT limit]", Summary: "Counts the members that all the sets have."},
	{Name: "zunionstore", Arity: -4, Flags: grow, Keys: oneThenCounted, Use: command.Overwrites, OtherUse: command.Reads, Replica: combined, Run: union.store,
		Syntax: "destination " + weighted, Summary: "Stores the members that any of the sets has, with their scores combined."},
	{Name: "zinterstore", Arity: -4, Flags: grow, Keys: oneThenCounted, Use: command.Overwrites, OtherUse: command.Reads, Replica: combined, Run: intersection.store,
		Syntax: "destination " + weighted, Summary: "Stores the members that all the sets have, with their scores combined."},
	{Name: "zdiffstore", Arity: -4, Flags: grow, Keys: oneThenCounted, Use: command.Overwrites, OtherUse: command.Reads, Replica: command.Redis70, Run: difference.store,
		Syntax: "destination " + sources, Summary: "Stores the members that only the first set has."},
}}
