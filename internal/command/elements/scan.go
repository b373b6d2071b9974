package elements

import (
	"sync"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/command"
)

var pages = sync.Pool{New: func() any { return new([]collection.Entry) }}

func recycle(page *[]collection.Entry) {
	const keptEntries = 2048
	if cap(*page) <= keptEntries {
		clear(*page)
		*page = (*page)[:0]
		pages.Put(page)
	}
}

// Scan returns the handler of HSCAN or SSCAN.
func Scan(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		key, o := c.Args.Key(), command.NewScan(c.Args.Cursor())
		if err := c.Args.Err(); err != nil {
			return err
		}
		held, err := c.Tx.Collection(key, kind)
		if err != nil {
			return err
		}
		withValues := kind == collection.Hash
		for held.Len() > 0 && c.Args.More() { // Redis reads no option for a missing key
			switch {
			case !c.Args.Word("NOVALUES"):
				o.ParseOption(&c.Args)
			case kind == collection.Hash:
				withValues = false
			default:
				return command.ErrNoValues
			}
		}
		if err := c.Args.Err(); err != nil {
			return err
		}
		var digits collection.Digits
		page, now := pages.Get().(*[]collection.Entry), held.Now()
		defer recycle(page)
		next := held.Scan(o.Cursor, o.Count, func(e collection.Entry) {
			if !e.Expired(now) && o.Matches(e.Name.Bytes(&digits)) {
				*page = append(*page, e)
			}
		})
		c.ReplyCursor(next)
		startFlatArray(c, len(*page), withValues)
		for _, e := range *page {
			replyFlat(c, e, withValues)
		}
		return nil
	}
}

func startFlatArray(c *command.Call, entries int, withValues bool) {
	if withValues {
		entries *= 2
	}
	c.Reply.Array(entries)
}

func replyFlat(c *command.Call, e collection.Entry, withValue bool) {
	ReplyName(c, e.Name)
	if withValue {
		c.Reply.Bulk(e.Value)
	}
}
