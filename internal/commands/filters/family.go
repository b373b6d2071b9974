// Package filters implements RedisBloom's commands for Bloom and cuckoo filters.
//
// They parse as loosely as RedisBloom does and fail with its texts, many of which
// have no error code. What they journal replays to the same state there too, but for
// BF.MERGE and filters with a window, which RedisBloom lacks.
package filters

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
)

const (
	read   = command.ReadOnly | command.Fast
	write  = command.Write | command.DenyOOM
	remove = command.Write | command.Fast
)

// Family is the filter commands.
var Family = command.Family{Group: "module", Commands: []command.Command{
	{Name: "bf.reserve", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: asReserved, ACL: "bloom fast", Run: bloomReserve,
		Syntax: "key error-rate capacity [EXPANSION expansion] [NONSCALING] [WINDOW seconds]", Summary: "Creates an empty Bloom filter. With a window, which only Bitloom has, it forgets each item that long after its last add."},
	{Name: "bf.add", Arity: 3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "bloom", Run: bloomAdd, Prefetch: bloomPrefetch,
		Syntax: "key item", Summary: "Adds an item to a Bloom filter and tells whether it was new."},
	{Name: "bf.madd", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "bloom", Run: bloomMAdd, Prefetch: bloomPrefetch,
		Syntax: "key item [item ...]", Summary: "Adds items to a Bloom filter and tells which were new."},
	{Name: "bf.insert", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "bloom", Run: bloomInsert, Prefetch: bloomPrefetch,
		Syntax:  "key [CAPACITY capacity] [ERROR error-rate] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item [item ...]",
		Summary: "Adds items to a Bloom filter, creating it with the given options."},
	{Name: "bf.exists", Arity: 3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "bloom", Run: bloomExists, Prefetch: bloomPrefetch,
		Syntax: "key item", Summary: "Tells whether a Bloom filter probably holds an item."},
	{Name: "bf.mexists", Arity: -3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "bloom", Run: bloomMExists, Prefetch: bloomPrefetch,
		Syntax: "key item [item ...]", Summary: "Tells which items a Bloom filter probably holds."},
	{Name: "bf.card", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "bloom fast", Run: bloomCard,
		Syntax: "key", Summary: "Returns how many items were new to a Bloom filter."},
	{Name: "bf.info", Arity: -2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "bloom fast", Run: bloomInfo,
		Syntax: "key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION|WINDOW|FPRATE]", Summary: "Describes a Bloom filter, or estimates its false-positive rate."},
	{Name: "bf.merge", Arity: -3, Flags: write, Keys: command.AllKeys, Use: command.Updates, OtherUse: command.Reads, Replica: asRestored, ACL: "bloom", Run: bloomMerge,
		Syntax: "destination source [source ...]", Summary: "Adds the items of Bloom filters of one shape to another."},
	{Name: "bf.debug", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "bloom", Run: bloomDebug,
		Syntax: "key", Summary: "Describes each link of a Bloom filter."},
	{Name: "bf.scandump", Arity: 3, Flags: read, Keys: command.OneKey, ACL: "bloom", Run: bloomScanDump,
		Syntax: "key iterator", Summary: "Returns the next chunk of a Bloom filter's dump."},
	{Name: "bf.loadchunk", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "bloom", Run: bloomLoadChunk,
		Syntax: "key iterator data", Summary: "Restores one chunk of a Bloom filter's dump."},

	{Name: "cf.reserve", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo fast", Run: cuckooReserve,
		Syntax:  "key capacity [BUCKETSIZE bucket-size] [MAXITERATIONS kicks] [EXPANSION expansion]",
		Summary: "Creates an empty cuckoo filter."},
	{Name: "cf.add", Arity: 3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: always.add, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Adds a copy of an item to a cuckoo filter."},
	{Name: "cf.addnx", Arity: 3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: ifAbsent.add, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Adds an item to a cuckoo filter, unless it probably holds it."},
	{Name: "cf.insert", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: always.insert, Prefetch: cuckooPrefetch,
		Syntax: cuckooInsertSyntax, Summary: "Adds a copy of each item to a cuckoo filter."},
	{Name: "cf.insertnx", Arity: -4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: ifAbsent.insert, Prefetch: cuckooPrefetch,
		Syntax: cuckooInsertSyntax, Summary: "Adds the items that a cuckoo filter does not hold."},
	{Name: "cf.exists", Arity: 3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cuckoo", Run: cuckooExists, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Tells whether a cuckoo filter probably holds an item."},
	{Name: "cf.mexists", Arity: -3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cuckoo", Run: cuckooMExists, Prefetch: cuckooPrefetch,
		Syntax: "key item [item ...]", Summary: "Tells which items a cuckoo filter probably holds."},
	{Name: "cf.count", Arity: 3, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cuckoo", Run: cuckooCount, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Estimates the copies of an item in a cuckoo filter, never too low."},
	{Name: "cf.del", Arity: 3, Flags: remove, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: cuckooDel, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Deletes one copy of an item from a cuckoo filter."},
	{Name: "cf.delete", Arity: 3, Flags: remove, Keys: command.OneKey, Use: command.Updates, Replica: asCuckooDel, ACL: "cuckoo", Run: cuckooDel, Prefetch: cuckooPrefetch,
		Syntax: "key item", Summary: "Another name for CF.DEL."},
	{Name: "cf.compact", Arity: 2, Flags: command.Write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: cuckooCompact,
		Syntax: "key", Summary: "Moves a cuckoo filter's items into its older tables, and frees the newest if they empty."},
	{Name: "cf.info", Arity: -2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cuckoo fast", Run: cuckooInfo,
		Syntax: "key [FPRATE]", Summary: "Describes a cuckoo filter, or estimates its false-positive rate."},
	{Name: "cf.debug", Arity: 2, Flags: read, Keys: command.OneKey, Use: command.Inspects, ACL: "cuckoo", Run: cuckooDebug,
		Syntax: "key", Summary: "Describes a cuckoo filter in one line."},
	{Name: "cf.scandump", Arity: 3, Flags: read, Keys: command.OneKey, ACL: "cuckoo", Run: cuckooScanDump,
		Syntax: "key iterator", Summary: "Returns the next chunk of a cuckoo filter's dump."},
	{Name: "cf.loadchunk", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: redisBloom, ACL: "cuckoo", Run: cuckooLoadChunk,
		Syntax: "key iterator data", Summary: "Restores one chunk of a cuckoo filter's dump."},
}}

const cuckooInsertSyntax = "key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]"

var (
	redisBloom  = &command.Replication{Needs: feature.RedisBloom}
	asReserved  = &command.Replication{Needs: feature.RedisBloom, NeedsIn: needsToReserve, Restate: restate.FirstKey}
	asCuckooDel = &command.Replication{Needs: feature.RedisBloom, Rewritten: true}
	asRestored  = &command.Replication{Needs: feature.RedisBloom | feature.Extensions, Restate: restate.FirstKey}
)
