// Package streams implements the stream commands.
package streams

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
)

const (
	read     = command.ReadOnly
	write    = command.Write
	grow     = command.Write | command.DenyOOM
	fast     = command.Fast
	blocking = command.Blocking

	policySyntax = "[KEEPREF|DELREF|ACKED]"
	trimSyntax   = "<MAXLEN|MINID> [=|~] threshold [LIMIT count]"
	idsSyntax    = "IDS numids id [id ...]"
	readSyntax   = "STREAMS key [key ...] id [id ...]"
)

var (
	oneKey        = command.OneKey
	subcommandKey = command.Keys{First: 2, Last: 2, Step: 1}
	streamKeys    = command.Keys{Find: findStreams}

	redis70   = command.Redis70
	newer     = &command.Replication{Needs: feature.NewStreams}
	byOptions = &command.Replication{NeedsIn: optionFeatures, Restate: restate.FirstKey}
)

// Family is the stream commands.
var Family = command.Family{Group: "stream", ACL: "stream", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "xadd", Arity: -5, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: byOptions, Run: xadd,
		Syntax:  "key [NOMKSTREAM] " + policySyntax + " [IDMPAUTO pid|IDMP pid iid] [" + trimSyntax + "] <*|id> field value [field value ...]",
		Summary: "Appends an entry, and returns its ID."},
	{Name: "xtrim", Arity: -4, Flags: write, Keys: oneKey, Use: command.Removes, Replica: byOptions, Run: xtrim,
		Syntax: "key " + trimSyntax + " " + policySyntax, Summary: "Removes the oldest entries."},
	{Name: "xdel", Arity: -3, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: redis70, Run: xdel,
		Syntax: "key id [id ...]", Summary: "Removes entries."},
	{Name: "xdelex", Arity: -5, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: newer, Run: xdelex,
		Syntax: "key " + policySyntax + " " + idsSyntax, Summary: "Removes entries, with a choice of what to do about groups that refer to them."},
	{Name: "xsetid", Arity: -3, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: redis70, Run: xsetid,
		Syntax: "key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]", Summary: "Sets a stream's last ID and its counters."},
	{Name: "xcfgset", Arity: -2, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: newer, Run: xcfgset,
		Syntax: "key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]", Summary: "Sets how long a stream remembers idempotent IDs, and how many."},
	{Name: "xidmprecord", Arity: 5, Flags: grow | fast, Keys: oneKey, Use: command.Updates, Replica: newer, Run: xidmprecord,
		Syntax: "key pid iid id", Summary: "Gives an entry an idempotent ID."},

	{Name: "xlen", Arity: 2, Flags: read | fast, Keys: oneKey, Use: command.Inspects, Run: xlen,
		Syntax: "key", Summary: "Counts the entries of a stream."},
	{Name: "xrange", Arity: -4, Flags: read, Keys: oneKey, Run: xrange,
		Syntax: "key start end [COUNT count]", Summary: "Returns the entries between two IDs."},
	{Name: "xrevrange", Arity: -4, Flags: read, Keys: oneKey, Run: xrevrange,
		Syntax: "key end start [COUNT count]", Summary: "Is XRANGE from the last entry to the first."},
	{Name: "xread", Arity: -4, Flags: read | blocking, Keys: streamKeys, Run: xread,
		Syntax: "[COUNT count] [BLOCK milliseconds] " + readSyntax, Summary: "Returns the entries after an ID in each stream, and can wait for some."},

	{Name: "xreadgroup", Arity: -7, Flags: write | blocking, Keys: streamKeys, Use: command.Reads, Replica: redis70, Run: xreadgroup,
		Syntax:  "GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] " + readSyntax,
		Summary: "Delivers new entries to a consumer, or its pending ones again, and can wait for some."},
	{Name: "xack", Arity: -4, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: redis70, Run: xack,
		Syntax: "key group id [id ...]", Summary: "Acknowledges pending entries."},
	{Name: "xackdel", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates | command.Removes, Replica: newer, Run: xackdel,
		Syntax: "key group " + policySyntax + " " + idsSyntax, Summary: "Acknowledges pending entries and removes them."},
	{Name: "xnack", Arity: -7, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: newer, Run: xnack,
		Syntax: "key group <SILENT|FAIL|FATAL> " + idsSyntax + " [RETRYCOUNT count] [FORCE]", Summary: "Gives pending entries back, for any consumer to claim at once."},
	{Name: "xpending", Arity: -3, Flags: read, Keys: oneKey, Run: xpending,
		Syntax: "key group [[IDLE min-idle-time] start end count [consumer]]", Summary: "Sums up or lists a group's pending entries."},
	{Name: "xclaim", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Updates, Replica: redis70, Run: xclaim,
		Syntax:  "key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID lastid]",
		Summary: "Moves pending entries that have been idle to a consumer."},
	{Name: "xautoclaim", Arity: -6, Flags: write | fast, Keys: oneKey, Use: command.Removes, Replica: redis70, Run: xautoclaim,
		Syntax: "key group consumer min-idle-time start [COUNT count] [JUSTID]", Summary: "Is XCLAIM that looks for the entries, from a cursor on."},

	{Name: "xgroup", Arity: -2, Summary: "Manages consumer groups.", Subcommands: []command.Command{
		{Name: "create", Arity: -5, Flags: grow | command.StoresElements, Keys: subcommandKey, Use: command.Inserts, Replica: redis70, Run: createGroup,
			Syntax: "key group <id|$> [MKSTREAM] [ENTRIESREAD entries-read]", Summary: "Creates a group that reads the entries after an ID."},
		{Name: "setid", Arity: -5, Flags: write, Keys: subcommandKey, Use: command.Updates, Replica: redis70, Run: moveGroup,
			Syntax: "key group <id|$> [ENTRIESREAD entries-read]", Summary: "Sets the ID after which a group reads."},
		{Name: "destroy", Arity: 4, Flags: write, Keys: subcommandKey, Use: command.Removes, Replica: redis70, Run: destroyGroup,
			Syntax: "key group", Summary: "Removes a group."},
		{Name: "createconsumer", Arity: 5, Flags: grow | command.StoresElements, Keys: subcommandKey, Use: command.Inserts, Replica: redis70, Run: createConsumer,
			Syntax: "key group consumer", Summary: "Adds a consumer to a group."},
		{Name: "delconsumer", Arity: 5, Flags: write, Keys: subcommandKey, Use: command.Removes, Replica: redis70, Run: deleteConsumer,
			Syntax: "key group consumer", Summary: "Removes a consumer, and counts the pending entries that go with it."},
	}},
	{Name: "xinfo", Arity: -2, Summary: "Describes streams.", Subcommands: []command.Command{
		{Name: "stream", Arity: -3, Flags: read, Keys: subcommandKey, Run: streamInfo,
			Syntax: "key [FULL [COUNT count]]", Summary: "Describes a stream."},
		{Name: "groups", Arity: 3, Flags: read, Keys: subcommandKey, Run: groupsInfo,
			Syntax: "key", Summary: "Describes a stream's groups."},
		{Name: "consumers", Arity: 4, Flags: read, Keys: subcommandKey, Run: consumersInfo,
			Syntax: "key group", Summary: "Describes a group's consumers."},
	}},
}}
