// Package segments implements the BM commands, which treat bitmaps as sets of ids.
// A missing key is an empty set.
package segments

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
)

const (
	read  = command.ReadOnly
	write = command.Write | command.DenyOOM
	alone = command.Alone
)

const (
	byOption    = "[BY length[,length ...]] "
	maskOptions = "[FILTER key] [SPLIT numkeys key [key ...]]"
)

var aroundQuery = command.Keys{First: 1, Last: -1, Step: 1, Except: 2}

// Family is the segment commands.
var Family = command.Family{Group: "bitmap", ACL: "bitmap", Commands: []command.Command{
	{Name: "bm.count", Arity: -3, Flags: read | alone, Keys: command.Keys{First: 2, Last: -1, Step: 1}, Run: count,
		Syntax: "query key [key ...]", Summary: "Counts the ids that a query selects from the keys."},
	{Name: "bm.store", Arity: -4, Flags: write | alone, Keys: aroundQuery, Use: command.Overwrites, OtherUse: command.Reads, Replica: restate.Extension, ReadAhead: command.ReadWhole, Run: store,
		Syntax: "destination query key [key ...]", Summary: "Stores the ids that a query selects, and counts them."},
	{Name: "bm.retention", Arity: -3, Flags: read | alone, Keys: command.AllKeys, Run: retention,
		Syntax: "cohort-key key [key ...]", Summary: "Counts a cohort, and then how many of it are in each key."},
	{Name: "bm.frequency", Arity: -2, Flags: read | alone, Keys: command.AllKeys, Run: frequency,
		Syntax: "key [key ...]", Summary: "Counts the ids that are in exactly one of the keys, exactly two, and so on."},
	{Name: "bm.series", Arity: -3, Flags: read | alone, Keys: timelineKeys(1), Run: series,
		Syntax: "numkeys key [key ...] [WINDOW periods|ALL] " + byOption + maskOptions, Summary: "Counts the ids in each period, or in the window that ends with it."},
	{Name: "bm.lifecycle", Arity: -3, Flags: read | alone, Keys: timelineKeys(1), Run: lifecycle,
		Syntax: "numkeys key [key ...] " + byOption + maskOptions, Summary: "Counts each period's new, retained, resurrected and dormant ids."},
	{Name: "bm.cohorts", Arity: -3, Flags: read | alone, Keys: timelineKeys(1), Run: cohorts,
		Syntax:  "numkeys key [key ...] [FROM numkeys key [key ...]] [FOLLOW periods] [ORLATER] " + byOption + maskOptions,
		Summary: "Counts each period's cohort, and how many of it are in each later period."},
	{Name: "bm.funnel", Arity: -4, Flags: read | alone, Keys: timelineKeys(2), Run: funnel,
		Syntax: "steps numkeys key [key ...] WINDOW days|ALL " + maskOptions, Summary: "Counts the ids that got as far as each step, in order and within a window."},
	{Name: "bm.add", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: asBitField("1"), ReadAhead: readOffsets, Run: add,
		Syntax: "key offset [offset ...]", Summary: "Sets bits, and returns how many were clear."},
	{Name: "bm.rem", Arity: -3, Flags: write, Keys: command.OneKey, Use: command.Removes, Replica: asBitField("0"), ReadAhead: readOffsets, Run: remove,
		Syntax: "key offset [offset ...]", Summary: "Clears bits, and returns how many were set."},
	{Name: "bm.mexists", Arity: -3, Flags: read, Keys: command.OneKey, ReadAhead: readOffsets, Run: exists,
		Syntax: "key offset [offset ...]", Summary: "Returns several bits."},
	{Name: "bm.streak", Arity: -3, Flags: read, Keys: command.Keys{First: 1, Last: -1, Step: 2}, ReadAhead: readStreak, Run: streak,
		Syntax: "key offset [key offset ...]", Summary: "Measures the run of set bits that ends at an offset, and goes on at the next pair."},
	{Name: "bm.export", Arity: 2, Flags: read | alone, Keys: command.OneKey, Run: export,
		Syntax: "key", Summary: "Returns the ids in the portable Roaring format."},
	{Name: "bm.import", Arity: 3, Flags: write, Keys: command.OneKey, Use: command.Overwrites, Replica: restate.Extension, Run: importKey,
		Syntax: "key data", Summary: "Replaces a key by ids in the portable Roaring format, and counts them."},
}}
