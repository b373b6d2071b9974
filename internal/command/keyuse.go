package command

import (
	"slices"
	"strings"
)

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

// The usual uses.
const (
	inspects   = keyRO
	reads      = keyRO | keyAccess
	edits      = keyRW | keyAccess | keyUpdate
	updates    = keyRW | keyUpdate
	inserts    = keyRW | keyInsert
	removes    = keyRW | keyDelete
	takes      = keyRW | keyAccess | keyDelete
	overwrites = keyOW | keyUpdate
	creates    = keyOW | keyInsert
	deletes    = keyRM | keyDelete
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

// keyUses are a command's uses of its first key and of the others.
type keyUses struct{ first, rest KeyUse }

// particularUses lists the commands that need less than usesOf would ask, or other things of
// different keys. One that is missing here asks for too much, never too little.
var particularUses = map[keyUses]string{
	{inspects, inspects}: `exists type touch watch strlen hexists hlen hstrlen scard sismember llen zcard
		memory|usage object|encoding object|freq object|idletime object|refcount id.card
		bf.card bf.debug bf.exists bf.info bf.mexists cf.count cf.debug cf.exists cf.info cf.mexists
		cms.info cms.query topk.count topk.info topk.query`,
	{updates, updates}: `expire expireat pexpire pexpireat persist setrange lset zadd bm.add
		hset hmset hsetex hexpire hexpireat hpexpire hpexpireat hpersist`,
	{inserts, inserts}:       `append hsetnx sadd pfadd linsert lpush lpushx rpush rpushx`,
	{removes, removes}:       `hdel srem lrem ltrim zrem zremrangebylex zremrangebyrank zremrangebyscore bm.rem`,
	{takes, takes}:           `getdel hgetdel spop migrate lpop rpop lmpop blpop brpop blmpop zpopmin zpopmax zmpop bzpopmin bzpopmax bzmpop`,
	{overwrites, overwrites}: `mset msetex setex psetex restore bm.import`,
	{creates, creates}:       `setnx msetnx`,
	{deletes, deletes}:       `del unlink delex`,

	{keyRW | keyAccess, keyRW | keyAccess}: `pfcount pfdebug`,

	{overwrites, reads}:          `bitop bm.store sdiffstore sinterstore sunionstore zdiffstore zinterstore zunionstore zrangestore`,
	{updates, reads}:             `bf.merge cms.merge`,
	{inserts | keyAccess, reads}: `pfmerge`,
	{reads, overwrites}:          `copy sort`,
	{takes, overwrites}:          `rename`,
	{takes, creates}:             `renamenx`,
	{takes, inserts}:             `smove lmove blmove rpoplpush brpoplpush`,
}

var usesByName = func() map[string]keyUses {
	byName := map[string]keyUses{}
	for uses, names := range particularUses {
		for name := range strings.FieldsSeq(names) {
			byName[name] = uses
		}
	}
	return byName
}()

func usesOf(c *Command) keyUses {
	uses, listed := usesByName[c.fullName]
	switch {
	case listed:
		return uses
	case c.Flags&ReadOnly != 0:
		return keyUses{reads, reads}
	case c.group == ModuleGroup: // like SADD, these tell only of the items that they are given
		return keyUses{updates, edits}
	}
	return keyUses{edits, edits}
}

// KeyUses returns the most that the command does to its first key and to the others.
func (c *Command) KeyUses() (first, rest KeyUse) { return c.uses.first, c.uses.rest }

// firstUse narrows the use of the first key, where it depends on the arguments.
func (c *Command) firstUse(args [][]byte) KeyUse {
	switch c.fullName {
	case "set":
		if hasWord(args[3:], "GET") {
			return edits
		} else if hasWord(args[3:], comparisons...) {
			return updates
		}
		return overwrites
	case "delex":
		if hasWord(args[2:], comparisons...) {
			return removes
		}
	case "bitfield":
		if onlyGetsFields(args[2:]) {
			return reads
		}
	}
	return c.uses.first
}

var comparisons = []string{"IFEQ", "IFNE", "IFDEQ", "IFDNE"}

func hasWord(args [][]byte, words ...string) bool {
	return slices.ContainsFunc(args, func(arg []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return IsWord(arg, word) })
	})
}

func onlyGetsFields(operations [][]byte) bool {
	for len(operations) > 0 {
		switch {
		case len(operations) > 2 && IsWord(operations[0], "GET"):
			operations = operations[3:]
		case len(operations) > 1 && IsWord(operations[0], "OVERFLOW"):
			operations = operations[2:]
		default:
			return false
		}
	}
	return true
}
