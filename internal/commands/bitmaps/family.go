// Package bitmaps implements the commands that treat a string as bits.
package bitmaps

import "github.com/bitloom/bitloom/internal/command"

const (
	read  = command.ReadOnly
	write = command.Write | command.DenyOOM
	fast  = command.Fast
)

var afterOperator = command.Keys{First: 2, Last: -1, Step: 1}

// Family is the bitmap commands.
var Family = command.Family{Group: "bitmap", ACL: "bitmap", Commands: []command.Command{
	{Name: "setbit", Arity: 4, Flags: write, Keys: command.OneKey, Use: command.Edits, Replica: command.Redis70, ReadAhead: readBit, Run: setBit, Prefetch: prefetchBit,
		Syntax: "key offset 0|1", Summary: "Changes one bit and returns what it was."},
	{Name: "getbit", Arity: 3, Flags: read | fast, Keys: command.OneKey, ReadAhead: readBit, Run: getBit, Prefetch: prefetchBit,
		Syntax: "key offset", Summary: "Returns one bit."},
	{Name: "bitcount", Arity: -2, Flags: read, Keys: command.OneKey, ReadAhead: readCount, Run: bitCount,
		Syntax: "key [start end [BYTE|BIT]]", Summary: "Counts the set bits."},
	{Name: "bitpos", Arity: -3, Flags: read, Keys: command.OneKey, ReadAhead: readPosition, Run: bitPos,
		Syntax: "key 0|1 [start [end [BYTE|BIT]]]", Summary: "Finds the first clear or set bit."},
	{Name: "bitrangeintarray", Arity: -4, Flags: read, Keys: command.OneKey, ReadAhead: readListing, Run: listOffsets,
		Syntax: "key start end [BYTE|BIT] [LIMIT count] [ZEROS]", Summary: "Lists the offsets of the set or clear bits."},
	{Name: "bitfield", Arity: -2, Flags: write, Keys: command.OneKey, Use: command.Edits, UseIn: bitFieldUse, Replica: command.Redis70, ReadAhead: readFields, Run: bitField, Prefetch: prefetchField,
		Syntax: "key [GET type offset|SET type offset value|INCRBY type offset increment|" +
			"OVERFLOW <WRAP|SAT|FAIL> ...]",
		Summary: "Reads and changes integers of any width at any bit offset."},
	{Name: "bitfield_ro", Arity: -2, Flags: read | fast, Keys: command.OneKey, ReadAhead: readFields, Run: bitField, Prefetch: prefetchField,
		Syntax: "key [GET type offset ...]", Summary: "Reads integers of any width at any bit offset."},
	{Name: "bitop", Arity: -4, Flags: write | command.Alone, Keys: afterOperator, Use: command.Overwrites, OtherUse: command.Reads, Replica: newOperators, ReadAhead: command.ReadWhole, Run: bitOp,
		Syntax:  "AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE destination key [key ...]",
		Summary: "Combines strings bit by bit and stores the result."},
}}
