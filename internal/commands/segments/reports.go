package segments

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxKeys is the most keys that one report reads.
const maxKeys = bitmap.MaxOperands

func count(c *command.Call) error {
	query, err := parseQuery(c)
	if err != nil {
		return err
	}
	return report(c, func(g bitmap.Group) int { return g.WorkSize(query) }, func(g bitmap.Group, w *resp.Writer) { w.Int(g.Count(query)) })
}

func retention(c *command.Call) error { return reportCounts(c, bitmap.Group.Retention) }
func frequency(c *command.Call) error { return reportCounts(c, bitmap.Group.Frequency) }

func reportCounts(c *command.Call, compute func(bitmap.Group) []int) error {
	if err := checkKeyCount(&c.Args); err != nil {
		return err
	}
	return report(c, func(g bitmap.Group) int { return g.WorkSize(nil) }, func(g bitmap.Group, w *resp.Writer) { writeCounts(w, compute(g)) })
}

// report is runJob for the remaining arguments, read as a Group.
func report(c *command.Call, workSize func(bitmap.Group) int, reply func(bitmap.Group, *resp.Writer)) error {
	return runJob(c, appendKeys(nil, &c.Args, c.Args.Len()), func(clones []*bitmap.Bitmap) (job, error) {
		group := bitmap.Group{Bitmaps: clones, Yield: sched.YieldCore}
		return job{workSize: workSize(group), reply: func(w *resp.Writer) { reply(group, w) }}, nil
	})
}

func appendKeys(keys []keyspace.Key, args *command.Args, count int) []keyspace.Key {
	keys = slices.Grow(keys, count)
	for range count {
		keys = append(keys, args.Key())
	}
	return keys
}

func store(c *command.Call) error {
	destination := c.Args.Key()
	query, err := parseQuery(c)
	if err != nil {
		return err
	}
	sources, err := bitmaps.CloneSets(c, appendKeys(nil, &c.Args, c.Args.Len()), c.Tx.Reserve)
	if err != nil {
		return err
	}
	group, selected := bitmap.Group{Bitmaps: sources.Clones, Yield: sched.YieldCore}, 0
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
		if unfinished != nil && unfinished.Err() != nil {
			c.Reply.Error(command.Unreadable(destination.Name, unfinished.Err()).Error())
		} else {
			c.Reply.Int(selected)
		}
	})
	return nil
}

// parseQuery reads a query over the keys that follow it.
func parseQuery(c *command.Call) (*bitmap.Query, error) {
	text, parse := c.Args.Bytes(), bitmap.ParseQuery
	if err := checkKeyCount(&c.Args); err != nil {
		return nil, err
	}
	if c.Replaying() {
		parse = bitmap.ParseStoredQuery
	}
	return parse(string(text[:min(len(text), bitmap.MaxQueryLen+1)]), c.Args.Len())
}

func checkKeyCount(args *command.Args) error {
	if args.Len() > maxKeys {
		return command.Errorf("ERR more than %d keys", maxKeys)
	}
	return nil
}
