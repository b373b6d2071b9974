// Package sketches implements RedisBloom's commands for Count-Min sketches, Top-K sketches and t-digests.
//
// They check their arguments in RedisBloom's order and fail with its texts.
package sketches

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

const (
	read  = command.ReadOnly
	write = command.Write | command.DenyOOM
)

var oneThenCounted = command.Keys{First: 1, Step: 1, Except: 2, Counted: true}

// Family is the sketch commands.
var Family = command.Family{Group: "module", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "cms.initbydim", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cms fast", Run: countMinByDim,
		Syntax: "key width depth", Summary: "Creates a Count-Min sketch of the given size."},
	{Name: "cms.initbyprob", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cms fast", Run: countMinByProb,
		Syntax: "key error probability", Summary: "Creates a Count-Min sketch that errs by more than a share of its total only so often."},
	{Name: "cms.incrby", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cms", Run: countMinIncrBy, Prefetch: prefetchPairs,
		Syntax: pairsSyntax, Summary: "Adds to the counts of items in a Count-Min sketch and returns them."},
	{Name: "cms.query", Arity: -3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cms", Run: countMinQuery, Prefetch: prefetchItems,
		Syntax: itemsSyntax, Summary: "Estimates the counts of items in a Count-Min sketch, never too low."},
	{Name: "cms.merge", Arity: -4, Flags: write, Keys: oneThenCounted, Use: command.Updates, OtherUse: command.Reads, Replica: redisBloom, ACL: "cms", Run: countMinMerge,
		Syntax:  "destination numkeys source [source ...] [WEIGHTS weight [weight ...]]",
		Summary: "Replaces a Count-Min sketch by the weighted sum of others."},
	{Name: "cms.info", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cms fast", Run: countMinInfo,
		Syntax: "key", Summary: "Returns a Count-Min sketch's width, depth and total count."},

	{Name: "topk.reserve", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "topk fast", Run: topKReserve,
		Syntax: "key k [width depth decay]", Summary: "Creates a sketch that keeps the k most frequent items."},
	{Name: "topk.add", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: randomized, ACL: "topk", Run: topKAdd, Prefetch: prefetchItems,
		Syntax: itemsSyntax, Summary: "Counts items in a Top-K sketch and returns those that they push out of the list."},
	{Name: "topk.incrby", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: randomized, ACL: "topk", Run: topKIncrBy, Prefetch: prefetchPairs,
		Syntax: pairsSyntax, Summary: "Is TOPK.ADD with a number of occurrences for each item."},
	{Name: "topk.query", Arity: -3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "topk", Run: topKQuery,
		Syntax: itemsSyntax, Summary: "Tells which items are in a Top-K sketch's list."},
	{Name: "topk.count", Arity: -3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "topk", Run: topKCount, Prefetch: prefetchItems,
		Syntax: itemsSyntax, Summary: "Estimates the counts of items in a Top-K sketch, often too low."},
	{Name: "topk.list", Arity: -2, Flags: read, Keys: command.OneKey, ACL: "topk", Run: topKList,
		Syntax: "key [WITHCOUNT]", Summary: "Returns a Top-K sketch's items, the most frequent first."},
	{Name: "topk.info", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "topk fast", Run: topKInfo,
		Syntax: "key", Summary: "Returns a Top-K sketch's k, width, depth and decay."},

	{Name: "tdigest.create", Arity: -2, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "tdigest fast", Run: digestCreate,
		Syntax: "key [COMPRESSION compression]", Summary: "Creates a t-digest, which estimates the percentiles of the numbers that it is given."},
	{Name: "tdigest.reset", Arity: 2, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "tdigest fast", Run: digestReset,
		Syntax: "key", Summary: "Empties a t-digest."},
	{Name: "tdigest.add", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "tdigest", Run: digestAdd,
		Syntax: valuesSyntax, Summary: "Adds numbers to a t-digest."},
	{Name: "tdigest.merge", Arity: -4, Flags: write, Keys: oneThenCounted, Use: command.Updates, OtherUse: command.Reads, Replica: redisBloom, ACL: "tdigest", Run: digestMerge,
		Syntax:  "destination numkeys source [source ...] [COMPRESSION compression] [OVERRIDE]",
		Summary: "Adds the numbers of other t-digests to one, or replaces it by them."},
	{Name: "tdigest.min", Arity: 2, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: extreme((*tdigest.Digest).Min),
		Syntax: "key", Summary: "Returns the least number in a t-digest."},
	{Name: "tdigest.max", Arity: 2, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: extreme((*tdigest.Digest).Max),
		Syntax: "key", Summary: "Returns the greatest number in a t-digest."},
	{Name: "tdigest.quantile", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestQuantile.run,
		Syntax: "key quantile [quantile ...]", Summary: "Estimates the values below which the given fractions of the numbers lie."},
	{Name: "tdigest.cdf", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestCDF.run,
		Syntax: valuesSyntax, Summary: "Estimates the fractions of the numbers that lie below the given values."},
	{Name: "tdigest.rank", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestRank(false).run,
		Syntax: valuesSyntax, Summary: "Estimates how many of the numbers lie below each value."},
	{Name: "tdigest.revrank", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestRank(true).run,
		Syntax: valuesSyntax, Summary: "Estimates how many of the numbers lie above each value."},
	{Name: "tdigest.byrank", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestByRank(false).run,
		Syntax: ranksSyntax, Summary: "Estimates the numbers with the given ranks, counted from the least."},
	{Name: "tdigest.byrevrank", Arity: -3, Flags: read, Keys: command.OneKey, ACL: "tdigest fast", Run: digestByRank(true).run,
		Syntax: ranksSyntax, Summary: "Estimates the numbers with the given ranks, counted from the greatest."},
	{Name: "tdigest.trimmed_mean", Arity: 4, Flags: read, Keys: command.OneKey, ACL: "tdigest", Run: digestTrimmedMean,
		Syntax: "key low_cut_quantile high_cut_quantile", Summary: "Estimates the mean of the numbers between two quantiles."},
	{Name: "tdigest.info", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "tdigest fast", Run: digestInfo,
		Syntax: "key", Summary: "Returns a t-digest's compression, count and size."},
}}

const (
	itemsSyntax  = "key item [item ...]"
	pairsSyntax  = "key item increment [item increment ...]"
	valuesSyntax = "key value [value ...]"
	ranksSyntax  = "key rank [rank ...]"
)

var (
	redisBloom = &command.Replication{Needs: feature.RedisBloom}
	// RedisBloom would draw other random numbers, so it is sent the resulting sketch.
	randomized = &command.Replication{Needs: feature.RedisBloom | feature.Extensions, Restate: restate.FirstKey, Random: true}
)
