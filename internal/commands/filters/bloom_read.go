package filters

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// bloomPrefetch serves every command whose last argument is an item. One with
// more items fetches the others as it runs.
func bloomPrefetch(object value.Object, args [][]byte) (none command.Hint) {
	f, ok := object.(bloomfilter.Value)
	if !ok {
		return none
	}
	h := bloom.HashOf(args[len(args)-1])
	f.Prefetch(h)
	return h.Words()
}

// bloomHash returns the hash of a command's only item, which bloomPrefetch may have taken already.
func bloomHash(c *command.Call, item []byte) bloom.Hash {
	if c.Hint != (command.Hint{}) {
		return bloom.HashOfWords(c.Hint)
	}
	return bloom.HashOf(item)
}

func bloomExists(c *command.Call) error {
	f, found, _ := keyspace.Read[bloomfilter.Value](c.Tx, c.Args.Key())
	c.Reply.Bool(found && f.ContainsHash(bloomHash(c, c.Args.Bytes())))
	return nil
}

func bloomCard(c *command.Call) error {
	f, found, err := keyspace.Read[bloomfilter.Value](c.Tx, c.Args.Key())
	switch {
	case found:
		c.Reply.Int(f.Len())
	case err == nil:
		c.Reply.Int(0)
	}
	return err
}

// bloomInfoWords pick one field of BF.INFO, in the order of the fields.
var bloomInfoWords = []string{"CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION"}

func bloomInfo(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.ArityError()
	}
	f, err := required(keyspace.Read[bloomfilter.Value](c.Tx, c.Args.Key()))
	if err != nil {
		return err
	}
	if c.Args.Word(rateWord) {
		replyRate(c, f.FalsePositiveRate())
		return nil
	}
	fields := []field{
		{"Capacity", f.Capacity()},
		{"Size", f.Size()},
		{"Number of filters", len(f.Links())},
		{"Number of items inserted", f.Len()},
		{"Expansion rate", cmp.Or(f.Expansion(), null)},
	}
	if !c.Args.More() {
		replyFields(c, fields...)
		return nil
	}
	switch i := slices.IndexFunc(bloomInfoWords, c.Args.Word); {
	case i < 0:
		return command.Error("Invalid information value")
	case c.Reply.RESP3:
		replyFields(c, fields[i])
	default: // here, alone, the two protocols differ in content
		c.Reply.Array(1)
		fields[i].replyValue(c)
	}
	return nil
}

func bloomDebug(c *command.Call) error {
	f, err := required(keyspace.Read[bloomfilter.Value](c.Tx, c.Args.Key()))
	if err != nil {
		return err
	}
	links := f.Links()
	c.Reply.Array(1 + len(links))
	c.Reply.BulkString(fmt.Sprintf("size:%d", f.Len()))
	for _, l := range links {
		c.Reply.BulkString(fmt.Sprintf("bytes:%d bits:%d hashes:%d hashwidth:64 capacity:%d size:%d ratio:%.6g",
			l.Bits/8, l.Bits, l.Hashes, l.Capacity, l.Items, l.ErrorRate))
	}
	return nil
}
