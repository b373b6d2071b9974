package elements

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/types/collection"
)

var pages scratch.Slices[collection.Entry]

// Scan returns the handler of HSCAN or SSCAN.
func Scan(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		key, o := c.Args.Key(), syntax.NewScan(syntax.Cursor(&c.Args))
		if err := c.Args.Err(); err != nil {
			return err
		}
		held, err := c.Tx.Collection(key, kind)
		if err != nil {
			return err
		}
		withValues := kind == collection.Hash
		if held.Len() > 0 && ParseScan(&c.Args, &o, withValues) { // Redis reads no option for a missing key
			withValues = false
		}
		if err := c.Args.Err(); err != nil {
			return err
		}
		o.Fit(c, held.Len(), unsafe.Sizeof(collection.Entry{}))
		var digits collection.Digits
		page, now := pages.Get(), held.Now()
		defer pages.Put(page)
		next := held.Scan(o.Cursor, o.Count, func(e collection.Entry) {
			if !e.Expired(now) && o.Matches(e.Name.Bytes(&digits)) {
				*page = append(*page, e)
			}
		})
		syntax.ReplyCursor(c, next)
		startFlatArray(c, len(*page), withValues)
		for _, e := range *page {
			replyFlat(c, e, withValues)
		}
		return nil
	}
}

// ParseScan reads a scan's options, of which only a hash allows NOVALUES.
func ParseScan(args *command.Args, o *syntax.Scan, isHash bool) (noValues bool) {
	for args.More() {
		switch {
		case !args.Word("NOVALUES"):
			o.ParseOption(args)
		case isHash:
			noValues = true
		default:
			args.Fail(syntax.ErrNoValues)
		}
	}
	return noValues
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
