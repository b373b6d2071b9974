package command

import "cmp"

// A KeyUse says what a command may do to one of its keys, in the terms of Redis's key specifications.
type KeyUse uint8

const (
	keyRO KeyUse = 1 << iota
	keyRW
	keyOW
	keyRM
	keyAccess // the key's content reaches the client or another key
	keyUpdate
	keyInsert
	keyDelete
)

// The uses. "Returns" includes passing the content on to another key.
const (
	Inspects   = keyRO                         // tells about the value without returning it: STRLEN
	Reads      = keyRO | keyAccess             // returns it: GET
	Refreshes  = keyRW | keyAccess             // returns it and may change only its encoding: PFCOUNT
	Edits      = keyRW | keyAccess | keyUpdate // returns and changes it: INCR
	Updates    = keyRW | keyUpdate             // changes it: HSET
	Inserts    = keyRW | keyInsert             // only adds to it: SADD
	Merges     = keyRW | keyAccess | keyInsert // returns it and adds to it: PFMERGE
	Removes    = keyRW | keyDelete             // only removes from it: SREM
	Takes      = keyRW | keyAccess | keyDelete // returns what it removes: LPOP
	Overwrites = keyOW | keyUpdate             // replaces it: MSET
	Creates    = keyOW | keyInsert             // writes it only if it is missing: SETNX
	Deletes    = keyRM | keyDelete             // deletes the key: DEL
)

// Reads reports whether the use needs a user's permission to read.
func (u KeyUse) Reads() bool { return u&keyAccess != 0 }

// Writes reports whether the use needs a user's permission to write.
func (u KeyUse) Writes() bool { return u&(keyUpdate|keyInsert|keyDelete) != 0 }

// Names returns the flags that COMMAND shows.
func (u KeyUse) Names() (names []string) {
	for i, name := range []string{"RO", "RW", "OW", "RM", "access", "update", "insert", "delete"} {
		if u&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// KeyUses returns the most that the command does to its first key and to the others.
func (c *Command) KeyUses() (first, others KeyUse) {
	first = cmp.Or(c.Use, Edits) // which needs every permission
	if c.Use == 0 && c.Flags&ReadOnly != 0 {
		first = Reads
	}
	return first, cmp.Or(c.OtherUse, first)
}
