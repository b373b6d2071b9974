package hashes

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

func limitsOf(c *command.Call) collection.Limits {
	s := c.Settings()
	return collection.Limits{Entries: s.HashMaxListpackEntries, Length: s.HashMaxListpackValue}
}

// editPairs returns the hash of key, ready for the fields and values in pairs.
func editPairs(c *command.Call, key keyspace.Key, pairs [][]byte) (keyspace.Collection, error) {
	hash, err := c.Tx.EditCollection(key, collection.Hash)
	if err == nil {
		hash.Expire(pairs, 2)
		err = elements.Reserve(c, pairs)
	}
	return hash, err
}

func put(hash *keyspace.Collection, field, value []byte, expiry int64, limits collection.Limits) {
	hash.Put(collection.Entry{Name: collection.Text(field), Value: value, Expiry: expiry}, limits)
}

func setPairs(c *command.Call) (added int, err error) {
	key, pairs := c.Args.Key(), c.Args.Rest()
	if len(pairs)%2 != 0 {
		return 0, c.ArityError()
	}
	hash, err := editPairs(c, key, pairs)
	if err != nil {
		return 0, err
	}
	before, limits := hash.Len(), limitsOf(c)
	hash.Expect(len(pairs)/2, collection.Name{}, limits)
	for i := 0; i < len(pairs); i += 2 {
		put(&hash, pairs[i], pairs[i+1], 0, limits)
	}
	hash.Save("hset")
	return hash.Len() - before, nil
}

func hset(c *command.Call) error {
	added, err := setPairs(c)
	if err == nil {
		c.Reply.Int(added)
	}
	return err
}

func hmset(c *command.Call) error {
	_, err := setPairs(c)
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func hsetnx(c *command.Call) error {
	key, pair := c.Args.Key(), c.Args.Rest()
	hash, err := editPairs(c, key, pair)
	if err != nil {
		return err
	}
	_, _, found := hash.Field(pair[0])
	if !found {
		put(&hash, pair[0], pair[1], 0, limitsOf(c))
		hash.Save("hset")
	}
	c.Reply.Bit(!found)
	return nil
}

var zero = []byte("0")

// increment replaces a field's value, which is zero if it is missing, by what add
// makes of it. The field keeps its expiry.
func increment(c *command.Call, key keyspace.Key, add func(old []byte, expires bool) ([]byte, error)) error {
	pair := c.Args.All()[2:]
	hash, err := editPairs(c, key, pair)
	if err != nil {
		return err
	}
	old, expiry, found := hash.Field(pair[0])
	if !found {
		old = zero
	}
	sum, err := add(old, expiry != 0)
	if err == nil {
		put(&hash, pair[0], sum, expiry, limitsOf(c))
		hash.Save(c.Command.Name)
	}
	return err
}

func hincrby(c *command.Call) error {
	key, _, by := c.Args.Key(), c.Args.Bytes(), c.Args.Int()
	if err := c.Args.Done(); err != nil {
		return err
	}
	return increment(c, key, func(text []byte, _ bool) ([]byte, error) {
		old, ok := resp.ParseInt(text)
		if !ok {
			return nil, command.Error("ERR hash value is not an integer")
		}
		sum := old + by
		if sum > old != (by > 0) {
			return nil, command.ErrOverflow
		}
		c.Reply.Int64(sum)
		return c.Tx.Decimal(sum), nil
	})
}

func hincrbyfloat(c *command.Call) error {
	key, field, text := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes()
	err := increment(c, key, func(old []byte, expires bool) ([]byte, error) {
		sum, err := number.AddFloats(old, text)
		if err == nil {
			c.Reply.Bulk(sum)
			journalValue(c, key, field, sum, expires)
		}
		return sum, err
	})
	if err == nil {
		return nil
	}
	// A bad increment comes before any other fault.
	switch by, ok := number.ParseFloat(text); {
	case !ok:
		return command.ErrNotFloat
	case by.IsInf():
		return command.Error("ERR value is NaN or Infinity")
	case errors.Is(err, number.ErrFloatValue):
		return command.Error("ERR hash value is not a float")
	case errors.Is(err, number.ErrFloatOverflow):
		return command.ErrNotFinite
	}
	return err
}

func hsetex(c *command.Call) error {
	key, o := c.Args.Key(), parseOptions(c, 2)
	if err := c.Args.Done(); err != nil {
		return err
	}
	hash, err := editPairs(c, key, o.fields)
	if err != nil {
		return err
	}
	allowed := o.allows(&hash)
	if allowed {
		setWithDeadline(c, &hash, o.fields, o.deadline)
	}
	c.Reply.Bit(allowed)
	return nil
}

func (o *options) allows(hash *keyspace.Collection) bool {
	for i := 0; i < len(o.fields) && (o.allNew || o.allExisting); i += 2 {
		if _, _, found := hash.Field(o.fields[i]); found != o.allExisting {
			return false
		}
	}
	return true
}

func setWithDeadline(c *command.Call, hash *keyspace.Collection, pairs [][]byte, d deadline) {
	if d.passed(c) {
		var fields [][]byte
		for i := 0; i < len(pairs); i += 2 {
			hash.Remove(collection.Text(pairs[i]))
			fields = append(fields, pairs[i])
		}
		hash.Save("hset", "hdel")
		journalDelete(c, hash.Key, fields)
		return
	}
	limits := limitsOf(c)
	hash.Expect(len(pairs)/2, collection.Name{}, limits)
	for i := 0; i < len(pairs); i += 2 {
		expiry := d.time
		if d.keep {
			_, expiry, _ = hash.Field(pairs[i])
		}
		if put(hash, pairs[i], pairs[i+1], expiry, limits); d.time != 0 {
			hash.SetExpiry(collection.Text(pairs[i]), expiry) // for Redis's order among equals
		}
	}
	if d.time != 0 {
		hash.Save("hset", "hexpire")
	} else {
		hash.Save("hset")
	}
	journalSet(c, hash.Key, pairs, d)
}
