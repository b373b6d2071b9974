// Package strs implements the string commands.
package strs

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

const (
	read  = command.ReadOnly
	write = command.Write | command.DenyOOM
	fast  = command.Fast

	expiries = "EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds"
	compares = "IFEQ old|IFNE old|IFDEQ digest|IFDNE digest"
)

var pairs = command.Keys{First: 1, Last: -1, Step: 2}

// Family is the string commands.
var Family = command.Family{Group: "string", ACL: "string", Commands: []command.Command{
	{Name: "get", Arity: 2, Flags: read | fast, Keys: command.OneKey, ReadAhead: command.ReadWhole, Run: get,
		Syntax: "key", Summary: "Returns a string."},
	{Name: "set", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Edits, UseIn: setUse, Replica: command.Redis70, ReadAhead: readForSet, Run: set,
		Syntax:  "key value [NX|XX|" + compares + "] [GET] [" + expiries + "|KEEPTTL]",
		Summary: "Stores a string in place of any value."},
	{Name: "strlen", Arity: 2, Flags: read | fast, Keys: command.OneKey, Use: command.Inspects, Run: strlen,
		Syntax: "key", Summary: "Returns a string's length in bytes."},
	{Name: "append", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Inserts, Replica: command.Redis70, ReadAhead: readEnd, Run: appendTo,
		Syntax: "key value", Summary: "Adds bytes to the end of a string."},
	{Name: "getrange", Arity: 4, Flags: read, Keys: command.OneKey, ReadAhead: readRange, Run: getRange,
		Syntax: "key start end", Summary: "Returns part of a string."},
	{Name: "setrange", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: command.Redis70, ReadAhead: readPatched, Run: setRange,
		Syntax: "key offset value", Summary: "Overwrites part of a string, padding it with zeros."},
	{Name: "substr", Arity: 4, Flags: read, Keys: command.OneKey, ReadAhead: readRange, Run: getRange,
		Syntax: "key start end", Summary: "Returns part of a string, as GETRANGE does."},
	{Name: "setnx", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Creates, Replica: command.Redis70, Run: setNX,
		Syntax: "key value", Summary: "Stores a string if the key does not exist."},
	{Name: "setex", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Overwrites, Replica: command.Redis70, Run: setExpiring(syntax.Seconds),
		Syntax: "key seconds value", Summary: "Stores a string that expires after some seconds."},
	{Name: "psetex", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Overwrites, Replica: command.Redis70, Run: setExpiring(syntax.Millis),
		Syntax: "key milliseconds value", Summary: "Stores a string that expires after some milliseconds."},
	{Name: "getset", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, ReadAhead: command.ReadWhole, Run: getSet,
		Syntax: "key value", Summary: "Stores a string and returns the old one."},
	{Name: "getdel", Arity: 2, Flags: command.Write | fast, Keys: command.OneKey, Use: command.Takes, Replica: command.Redis70, ReadAhead: command.ReadWhole, Run: getDel,
		Syntax: "key", Summary: "Returns a string and deletes it."},
	{Name: "getex", Arity: -2, Flags: command.Write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, ReadAhead: command.ReadWhole, Run: getEx,
		Syntax: "key [" + expiries + "|PERSIST]", Summary: "Returns a string and changes its expiry."},
	{Name: "delex", Arity: -2, Flags: command.Write | fast, Keys: command.OneKey, Use: command.Deletes, UseIn: delExUse, Replica: command.Rewritten, ReadAhead: readForDelEx, Run: delEx,
		Syntax: "key [" + compares + "]", Summary: "Deletes a key if its string or digest passes a test."},
	{Name: "digest", Arity: 2, Flags: read | fast, Keys: command.OneKey, ReadAhead: command.ReadWhole, Run: digest,
		Syntax: "key", Summary: "Returns the XXH3 hash of a string."},
	{Name: "mget", Arity: -2, Flags: read | fast, Keys: command.AllKeys, ReadAhead: command.ReadWhole, Run: mget,
		Syntax: "key [key ...]", Summary: "Returns several strings."},
	{Name: "mset", Arity: -3, Flags: write, Keys: pairs, Use: command.Overwrites, Replica: command.Redis70, Run: mset,
		Syntax: "key value [key value ...]", Summary: "Stores several strings at once."},
	{Name: "msetnx", Arity: -3, Flags: write, Keys: pairs, Use: command.Creates, Replica: command.Redis70, Run: msetNX,
		Syntax: "key value [key value ...]", Summary: "Stores several strings if none of the keys exists."},
	{Name: "msetex", Arity: -4, Flags: write, Keys: command.Keys{First: 2, Step: 2, Counted: true}, Use: command.Overwrites, Replica: asRestoredPairs, Run: msetEx,
		Syntax:  "numkeys key value [key value ...] [NX|XX] [" + expiries + "|KEEPTTL]",
		Summary: "Stores several strings with one expiry."},
	{Name: "incr", Arity: 2, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: incr,
		Syntax: "key", Summary: "Adds one to an integer."},
	{Name: "decr", Arity: 2, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: decr,
		Syntax: "key", Summary: "Takes one from an integer."},
	{Name: "incrby", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: incrBy,
		Syntax: "key increment", Summary: "Adds to an integer."},
	{Name: "decrby", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: decrBy,
		Syntax: "key decrement", Summary: "Takes from an integer."},
	{Name: "incrbyfloat", Arity: 3, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, Run: incrByFloat,
		Syntax: "key increment", Summary: "Adds to a floating-point number."},
	{Name: "increx", Arity: -2, Flags: write | fast, Keys: command.OneKey, Use: command.Edits, Replica: command.Rewritten, Run: incrEx,
		Syntax: "key [BYFLOAT float|BYINT integer] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] " +
			"[" + expiries + "|PERSIST] [ENX]",
		Summary: "Adds to a number within bounds, and changes its expiry."},
	{Name: "lcs", Arity: -3, Flags: read, Keys: command.TwoKeys, ReadAhead: command.ReadWhole, Run: lcs,
		Syntax:  "key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]",
		Summary: "Finds the longest subsequence that two strings share."},
}}

var asRestoredPairs = &command.Replication{Needs: feature.Extensions, Restate: restate.AllKeys}
