package zsets

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/types/zset"
)

func zrandmember(c *command.Call) error {
	key, counted := c.Args.Key(), c.Args.More()
	count, scored := elements.ParsePicks(&c.Args, "WITHSCORES")
	if err := c.Args.Done(); err != nil {
		return err
	}
	set, err := lookUp(c, key)
	if err != nil {
		return err
	}
	switch l := scoredIf(scored); {
	case !counted && set.Len() == 0:
		c.Reply.Null()
	case !counted:
		c.Reply.Bulk(set.Random().Member)
	case count < 0 && set.Len() > 0:
		if err := elements.AffordPicks(c, -count); err != nil {
			return err
		}
		for l.start(c, -count); count < 0 && !c.Reply.Broken(); count++ {
			l.write(c, set.Random())
		}
	case count >= set.Len():
		l.reply(c, set, span{0, set.Len()}, true)
	default:
		count = max(count, 0)
		l.start(c, count)
		set.Sample(count, func(e zset.Entry) { l.write(c, e) })
	}
	return nil
}

func zscan(c *command.Call) error {
	key, o := c.Args.Key(), syntax.NewScan(syntax.Cursor(&c.Args))
	if err := c.Args.Err(); err != nil {
		return err
	}
	set, err := lookUp(c, key)
	if set.Len() > 0 { // Redis reads no option for a missing key
		elements.ParseScan(&c.Args, &o, false)
		err = c.Args.Err()
	}
	if err != nil {
		return err
	}
	o.Fit(c, set.Len(), unsafe.Sizeof(zset.Entry{}))
	const usualPage = 128
	loan := zset.Borrow(min(set.Len(), usualPage))
	defer loan.Return()
	page := loan.Items
	next := set.Scan(o.Cursor, o.Count, func(e zset.Entry) {
		if o.Matches(e.Member) {
			page = append(page, e)
		}
	})
	syntax.ReplyCursor(c, next)
	flat.start(c, len(page))
	for _, e := range page {
		if c.Reply.Bulk(e.Member); set.Small() || math.IsInf(e.Score, 0) {
			c.Reply.BulkDouble(e.Score)
		} else { // here alone Redis spells a score with printf's %.17g
			c.Reply.Bulk(strconv.AppendFloat(make([]byte, 0, 32), e.Score, 'g', 17, 64))
		}
	}
	return nil
}
