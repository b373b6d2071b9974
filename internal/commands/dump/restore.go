package dump

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
)

const (
	errBusy      command.Error = "BUSYKEY Target key name already exists."
	errTTL       command.Error = "ERR Invalid TTL value, must be >= 0"
	errIdleTime  command.Error = "ERR Invalid IDLETIME value, must be >= 0"
	errFrequency command.Error = "ERR Invalid FREQ value, must be >= 0 and <= 255"
	errFooter    command.Error = "ERR DUMP payload version or checksum are wrong"
	errFormat    command.Error = "ERR Bad data format"
)

const unset = -1

type options struct {
	replace, absolute      bool
	idleSeconds, frequency int64
}

func parseOptions(a *command.Args) options {
	o := options{idleSeconds: unset, frequency: unset}
	upTo := func(most int64, outside error) int64 {
		n := a.Int()
		if n < 0 || n > most {
			a.Fail(outside)
		}
		return n
	}
	for a.More() {
		switch {
		case a.Word("REPLACE"):
			o.replace = true
		case a.Word("ABSTTL"):
			o.absolute = true
		case o.frequency == unset && a.Word("IDLETIME"):
			o.idleSeconds = upTo(math.MaxInt64, errIdleTime)
		case o.idleSeconds == unset && a.Word("FREQ"):
			o.frequency = upTo(math.MaxUint8, errFrequency)
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	return o
}

func restore(c *command.Call) error {
	key, ttlText, payload := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes()
	o := parseOptions(&c.Args)
	ttl, isInteger := resp.ParseInt(ttlText)
	switch err := c.Args.Done(); {
	case err != nil:
		return err
	case !o.replace && c.Tx.Exists(key):
		return errBusy
	case !isInteger:
		return command.ErrNotInteger
	case ttl < 0:
		return errTTL
	}
	item, err := load(c, payload)
	if err != nil {
		return err
	}
	relative := ttl != 0 && !o.absolute
	if item.Expiry = ttl; relative {
		item.Expiry = max(ttl+c.Tx.Now(), 1) // as in Redis, a sum that overflows has passed
	}
	c.Reply.OK()
	if ttl != 0 && c.Tx.Passed(item.Expiry) {
		c.Tx.DeleteAsDel(key)
		return nil
	}
	item.Usage = c.Tx.Store().UsageOf(o.idleSeconds, o.frequency)
	if bits, ok := item.Object.(str.String); ok && o.idleSeconds > 0 { // it has not been written for that long either
		bits.SetWriteTime(c.Tx.Now() - 1000*min(o.idleSeconds, c.Tx.Now()/1000-1))
	}
	c.Tx.Restore(key, item)
	if relative && c.Tx.Journaling() {
		args := append(slices.Clone(c.Args.All()), []byte("ABSTTL"))
		args[2] = strconv.AppendInt(nil, item.Expiry, 10)
		c.Tx.Journal(args...)
	}
	return nil
}

// load decodes a payload, and reserves the memory of its value.
func load(c *command.Call, payload []byte) (keyspace.Item, error) {
	c.Tx.Settle()
	item, err := rdb.ReadPayload(payload, rdb.Options{Settings: c.Settings(), Admit: c.Tx.ReserveUpTo})
	lacked, isLacked := errors.AsType[*codec.UnsupportedError](err)
	switch {
	case err == nil && item.Object != nil:
		return item, c.Tx.ReserveUpTo(item.Object.Size())
	case err == nil, errors.Is(err, memory.ErrFull):
		return item, err
	case errors.Is(err, rdb.ErrFooter):
		return item, errFooter
	case isLacked:
		return item, command.Errorf("%s: %v", errFormat, lacked)
	}
	return item, errFormat
}
