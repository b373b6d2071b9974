package zsets

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/geohash"
	"github.com/bitloom/bitloom/internal/base/order"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A match is a member that a search has found.
type match struct {
	zset.Entry
	estimate float64 // of its distance from the centre, in metres
	index    int     // among the matches, as they were found
}

const matchSize = int(unsafe.Sizeof(match{}))

var matchPool scratch.Slices[match]

// search is the handler of all the commands that search an area.
func (f searchForm) search(c *command.Call) error {
	var q geoQuery
	if err := q.parse(c, f); err != nil {
		return err
	}
	found := matchPool.Get()
	defer matchPool.Put(found)
	if err := q.find(c, found); err != nil {
		return err
	}
	matches := q.arrange(*found)
	if !q.stores {
		q.reply(c, matches)
		return nil
	}
	event := "georadiusstore"
	if f == byOptions {
		event = "geosearchstore"
	}
	return q.store(c, matches, event)
}

// find appends the members in the area to found.
func (q *geoQuery) find(c *command.Call, found *[]match) (err error) {
	area := q.area()
	wanted := func() bool { return err == nil && (!q.any || len(*found) < q.count) }
	for low, high := range area.Ranges {
		if !wanted() {
			break
		}
		from, to := q.set.Before(zset.AtScore(low, false)), q.set.Before(zset.AtScore(high, false))
		q.set.Walk(from, to, false, func(e zset.Entry) bool {
			if estimate, ok := area.Contains(geohash.FromScore(e.Score)); ok {
				*found = append(*found, match{Entry: e, estimate: estimate, index: len(*found)})
				err = c.Tx.Hold(3 * len(*found) * matchSize) // enough for the next time that the slice grows
			}
			return wanted()
		})
	}
	return err
}

// arrange returns the matches that the query wants, in its order. Redis's full sort keeps
// ties as they were found, and its partial sort does not.
func (q *geoQuery) arrange(matches []match) []match {
	if q.count > 0 && !q.any && q.direction == 0 {
		q.direction = 1
	}
	switch {
	case q.count > 0 && q.count < len(matches):
		order.First(matches, q.count, q.compare)
		return matches[:q.count]
	case q.direction != 0:
		slices.SortFunc(matches, func(a, b match) int { return cmp.Or(q.compare(&a, &b), a.index-b.index) })
	}
	return matches
}

func (q *geoQuery) compare(a, b *match) int {
	switch {
	case a.Score == b.Score:
		return 0
	case geohash.TooClose(a.estimate, b.estimate):
		return q.direction * cmp.Compare(q.distanceTo(a), q.distanceTo(b))
	case a.estimate < b.estimate:
		return -q.direction
	}
	return q.direction
}

func (q *geoQuery) distanceTo(m *match) float64 {
	return geohash.Distance(q.centre, geohash.FromScore(m.Score))
}

func (q *geoQuery) reply(c *command.Call, matches []match) {
	c.Reply.Array(len(matches))
	details := q.details()
	for _, m := range matches {
		if details == 0 {
			c.Reply.Bulk(m.Member)
			continue
		}
		p := geohash.FromScore(m.Score)
		c.Reply.Array(1 + details)
		c.Reply.Bulk(m.Member)
		if q.withDistance {
			replyDistance(c, q.centre, p, m.estimate, q.unit)
		}
		if q.withHash {
			c.Reply.Int64(int64(m.Score))
		}
		if q.withPoint {
			replyPoint(c, p)
		}
	}
}

func (q *geoQuery) store(c *command.Call, matches []match, event string) error {
	entries := zset.Borrow(len(matches))
	defer entries.Return()
	for _, m := range matches {
		if q.storesDistance {
			m.Score = q.distanceTo(&m) / q.unit
		}
		entries.Items = append(entries.Items, m.Entry)
	}
	slices.SortFunc(entries.Items, zset.Compare)
	return storeAs(c, q.destination, entries.Items, event)
}
