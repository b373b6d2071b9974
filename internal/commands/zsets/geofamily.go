package zsets

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/restate"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

const (
	units        = "<M|KM|FT|MI>"
	aroundPoint  = "key longitude latitude radius " + units
	aroundMember = "key member radius " + units
	anyArea      = "<FROMMEMBER member|FROMLONLAT longitude latitude> <BYRADIUS radius " + units + "|BYBOX width height " + units + ">"
	nearest      = " [ASC|DESC] [COUNT count [ANY]]"
	details      = " [WITHCOORD] [WITHDIST] [WITHHASH]"
	storing      = " [STORE key|STOREDIST key]"
)

// Geo is the commands that keep places in a sorted set, with their geohashes as scores. Other servers
// are sent the result of a search that stores, because the last digit of a distance depends on their C library.
var Geo = command.Family{Group: "geo", ACL: "geo", Flags: command.StoresElements, Commands: []command.Command{
	{Name: "geoadd", Arity: -5, Flags: grow, Keys: oneKey, Use: command.Updates, Replica: command.Rewritten, Run: geoadd, Prefetch: prefetchLast,
		Syntax: "key [NX|XX] [CH] longitude latitude member [longitude latitude member ...]", Summary: "Adds places to a sorted set, or moves them."},
	{Name: "geopos", Arity: -2, Flags: read, Keys: oneKey, Run: geopos, Prefetch: prefetchLast,
		Syntax: "key [member [member ...]]", Summary: "Returns the longitudes and latitudes of members."},
	{Name: "geohash", Arity: -2, Flags: read, Keys: oneKey, Run: geohashes, Prefetch: prefetchLast,
		Syntax: "key [member [member ...]]", Summary: "Returns the places of members as geohash strings."},
	{Name: "geodist", Arity: -4, Flags: read, Keys: oneKey, Run: geodist,
		Syntax: "key member1 member2 [M|KM|FT|MI]", Summary: "Returns the distance between two members."},
	{Name: "geosearch", Arity: -7, Flags: read, Keys: oneKey, Run: byOptions.search,
		Syntax: "key " + anyArea + nearest + details, Summary: "Returns the members in a circle or a rectangle."},
	{Name: "geosearchstore", Arity: -8, Flags: grow, Keys: command.TwoKeys, Use: command.Overwrites, OtherUse: command.Reads,
		Replica: restate.Stored(func([][]byte) int { return 1 }), Run: byOptions.search,
		Syntax: "destination source " + anyArea + nearest + " [STOREDIST]", Summary: "Stores the members in a circle or a rectangle."},
	{Name: "georadius", Arity: -6, Flags: grow, Keys: syntax.KeyAndDestination(byPoint.destinationAt), Use: command.Reads, OtherUse: command.Overwrites,
		Replica: restate.Stored(byPoint.destinationAt), Run: byPoint.search,
		Syntax: aroundPoint + details + nearest + storing, Summary: "Returns or stores the members near a point."},
	{Name: "georadius_ro", Arity: -6, Flags: read, Keys: oneKey, Run: byPoint.search,
		Syntax: aroundPoint + details + nearest, Summary: "Returns the members near a point."},
	{Name: "georadiusbymember", Arity: -5, Flags: grow, Keys: syntax.KeyAndDestination(byMember.destinationAt), Use: command.Reads, OtherUse: command.Overwrites,
		Replica: restate.Stored(byMember.destinationAt), Run: byMember.search,
		Syntax: aroundMember + details + nearest + storing, Summary: "Returns or stores the members near another."},
	{Name: "georadiusbymember_ro", Arity: -5, Flags: read, Keys: oneKey, Run: byMember.search,
		Syntax: aroundMember + details + nearest, Summary: "Returns the members near another."},
}}

// A searchForm is a way in which a command gives the area to search. Its value is the index of the first option.
type searchForm int

const (
	byOptions searchForm = 2 // GEOSEARCH
	byMember  searchForm = 5 // GEORADIUSBYMEMBER
	byPoint   searchForm = 6 // GEORADIUS
)

var storeOptions = []syntax.Option{{Word: "STORE", Values: 1}, {Word: "STOREDIST", Values: 1}}

// destinationAt returns the index of the key after the last STORE or STOREDIST, or zero.
func (f searchForm) destinationAt(args [][]byte) (index int) {
	for word, at := syntax.NextOption(args, int(f), storeOptions); word != ""; word, at = syntax.NextOption(args, at+1, storeOptions) {
		index = at
	}
	return index
}
