package hashes

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// These journal what a command did, with no condition and an absolute time.

func journalDelete(c *command.Call, key keyspace.Key, fields [][]byte) {
	if c.Tx.Journaling() {
		c.Tx.Journal(append([][]byte{[]byte("HDEL"), key.Name}, fields...)...)
	}
}

func journalExpiry(c *command.Call, key keyspace.Key, fields [][]byte, time int64) {
	switch {
	case !c.Tx.Journaling():
	case time == 0:
		journalFields(c, fields, 1, []byte("HPERSIST"), key.Name)
	default:
		journalFields(c, fields, 1, []byte("HPEXPIREAT"), key.Name, strconv.AppendInt(nil, time, 10))
	}
}

func journalSet(c *command.Call, key keyspace.Key, pairs [][]byte, d deadline) {
	switch {
	case !c.Tx.Journaling():
	case d.keep:
		journalFields(c, pairs, 2, []byte("HSETEX"), key.Name, []byte("KEEPTTL"))
	case d.time == 0:
		journalFields(c, pairs, 2, []byte("HSETEX"), key.Name)
	default:
		journalFields(c, pairs, 2, []byte("HSETEX"), key.Name, []byte("PXAT"), strconv.AppendInt(nil, d.time, 10))
	}
}

// journalValue keeps a field's expiry. Without one, it is a command that Redis 7 has too.
func journalValue(c *command.Call, key keyspace.Key, field, value []byte, expires bool) {
	if expires {
		journalSet(c, key, [][]byte{field, value}, deadline{keep: true})
	} else {
		c.Tx.Journal([]byte("HSET"), key.Name, field, value)
	}
}

func journalFields(c *command.Call, fields [][]byte, width int, start ...[]byte) {
	start = append(start, []byte("FIELDS"), strconv.AppendInt(nil, int64(len(fields)/width), 10))
	c.Tx.Journal(append(start, fields...)...)
}
