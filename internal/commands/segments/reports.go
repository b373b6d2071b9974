package segments

import (
	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxKeys is the most keys that one report reads.
const maxKeys = bitmap.MaxOperands

func count(c *command.Call) error {
	query, err := parseQuery(&c.Args)
	if err != nil {
		return err
	}
	return report(c, func(g bitmap.Group) int { return g.WorkSize(query) }, func(g bitmap.Group) { c.Reply.Int(g.Count(query)) })
}

func retention(c *command.Call) error { return reportCounts(c, bitmap.Group.Retention) }
func frequency(c *command.Call) error { return reportCounts(c, bitmap.Group.Frequency) }

func reportCounts(c *command.Call, compute func(bitmap.Group) []int) error {
	if err := checkKeyCount(&c.Args); err != nil {
		return err
	}
	return report(c, func(g bitmap.Group) int { return g.WorkSize(nil) }, func(g bitmap.Group) {
		counts := compute(g)
		c.Reply.Array(len(counts))
		for _, n := range counts {
			c.Reply.Int(n)
		}
	})
}

// report clones the remaining keys, and has reply read the clones once nothing is locked.
// Its memory counts as a client's buffer, so that it works on a full server and evicts nothing.
func report(c *command.Call, workSize func(bitmap.Group) int, reply func(bitmap.Group)) error {
	work := c.Tx.Store().Budget.NewBuffer(memory.Work)
	sources, err := bitmaps.CloneSources(c, work.Resize)
	release := func() {
		sources.Release()
		work.Clear()
	}
	group := bitmap.Group{Bitmaps: sources.Clones, Yield: sched.Yield}
	if err == nil {
		err = work.Grow(workSize(group))
	}
	if err != nil {
		release()
		return err
	}
	c.AfterUnlock(func() {
		defer release()
		reply(group)
	})
	return nil
}

func store(c *command.Call) error {
	destination := c.Args.Key()
	query, err := parseQuery(&c.Args)
	if err != nil {
		return err
	}
	sources, err := bitmaps.CloneSources(c, c.Tx.Reserve)
	if err != nil {
		return err
	}
	group, selected := bitmap.Group{Bitmaps: sources.Clones, Yield: sched.Yield}, 0
	size := bitmap.CombineSize(bitmap.Or, sources.Clones...) + group.WorkSize(query)
	err = sources.Store(c, destination, size, query.Operands()*sources.Longest, func() *bitmap.Bitmap {
		result := group.Select(query)
		selected = result.Count() // once it is stored, another client may delete it
		return result
	})
	if err != nil {
		return err
	}
	unfinished := c.Tx.Unfinished(destination)
	c.AfterUnlock(func() {
		if unfinished != nil {
			unfinished.Force()
		}
		c.Reply.Int(selected)
	})
	return nil
}

// parseQuery reads a query over the keys that follow it.
func parseQuery(args *command.Args) (*bitmap.Query, error) {
	text := args.Bytes()
	if err := checkKeyCount(args); err != nil {
		return nil, err
	}
	return bitmap.ParseQuery(string(text[:min(len(text), bitmap.MaxQueryLen+1)]), args.Len())
}

func checkKeyCount(args *command.Args) error {
	if args.Len() > maxKeys {
		return command.Errorf("ERR more than %d keys", maxKeys)
	}
	return nil
}
