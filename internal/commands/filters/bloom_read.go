package filters

import (
	"cmp"
	"errors"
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
	switch f := object.(type) {
	case bloomfilter.Value:
		h := bloom.HashOf(args[len(args)-1])
		f.Prefetch(h)
		return h.Words()
	case bloomfilter.Windowed:
		h := bloom.HashOf(args[len(args)-1])
		f.Prefetch(h)
		return h.Words()
	}
	return none
}

// bloomHash returns the hash of a command's only item, which bloomPrefetch may have taken already.
func bloomHash(c *command.Call, item []byte) bloom.Hash {
	if c.Hint != (command.Hint{}) {
		return bloom.HashOfWords(c.Hint)
	}
	return bloom.HashOf(item)
}

func bloomExists(c *command.Call) error {
	switch f := held(c).(type) {
	case bloomfilter.Value:
		c.Reply.Bool(f.ContainsHash(bloomHash(c, c.Args.Bytes())))
	case bloomfilter.Windowed:
		c.Reply.Bool(f.ContainsHash(bloomHash(c, c.Args.Bytes()), c.Tx.Now()))
	default:
		c.Reply.Bool(false)
	}
	return nil
}

// readBloom returns a filter of either kind. The other result is nil.
func readBloom(c *command.Call) (*bloom.Filter, *bloom.Windowed, error) {
	item, found := c.Tx.Get(c.Args.Key())
	switch f := item.Object.(type) {
	case bloomfilter.Value:
		return f.Filter, nil, nil
	case bloomfilter.Windowed:
		return nil, f.Windowed, nil
	}
	if found {
		return nil, nil, keyspace.ErrWrongType
	}
	return nil, nil, errNotFound
}

func bloomCard(c *command.Call) error {
	switch f, w, err := readBloom(c); {
	case f != nil:
		c.Reply.Int(f.Len())
	case w != nil:
		c.Reply.Int(w.Len(c.Tx.Now()))
	case errors.Is(err, errNotFound):
		c.Reply.Int(0)
	default:
		return err
	}
	return nil
}

// bloomInfoWords pick one field of BF.INFO, in the order of the fields. A plain filter lacks the last.
var bloomInfoWords = []string{"CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION", windowWord}

func bloomFields(capacity, size, links, items, expansion int) []field {
	return []field{
		{"Capacity", capacity},
		{"Size", size},
		{"Number of filters", links},
		{"Number of items inserted", items},
		{"Expansion rate", cmp.Or(expansion, null)},
	}
}

func bloomInfo(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.ArityError()
	}
	switch f, w, err := readBloom(c); {
	case err != nil:
		return err
	case w != nil && c.Args.Word(rateWord):
		replyRate(c, w.FalsePositiveRate(c.Tx.Now()))
	case w != nil:
		l := w.Layout()
		return replyInfo(c, append(bloomFields(int(l.Capacity), w.Size(), 1, w.Len(c.Tx.Now()), 0), field{"Window", int(l.Seconds)}))
	case c.Args.Word(rateWord):
		replyRate(c, f.FalsePositiveRate())
	default:
		return replyInfo(c, bloomFields(f.Capacity(), f.Size(), len(f.Links()), f.Len(), f.Expansion()))
	}
	return nil
}

// replyInfo writes all the fields, or the one that the next argument picks.
func replyInfo(c *command.Call, fields []field) error {
	if !c.Args.More() {
		replyFields(c, fields...)
		return nil
	}
	switch i := slices.IndexFunc(bloomInfoWords[:len(fields)], c.Args.Word); {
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
	f, w, err := readBloom(c)
	if err != nil {
		return err
	}
	if w != nil {
		l := w.Layout()
		c.Reply.Array(2)
		c.Reply.BulkString(fmt.Sprintf("size:%d", w.Len(c.Tx.Now())))
		c.Reply.BulkString(fmt.Sprintf("bytes:%d lines-per-item:%d capacity:%d ratio:%.6g window:%d",
			l.Lines*bloom.LineLen, l.LinesPerItem, l.Capacity, l.ErrorRate, l.Seconds))
		return nil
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
