package streams

import (
	"iter"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// A description writes the fields of a map.
type description struct{ *resp.Writer }

// field writes a name, and returns where its value goes.
func (d description) field(name string) *resp.Writer {
	d.BulkString(name)
	return d.Writer
}

func (d description) ifKnown(name string, n int64, known bool) {
	if d.field(name); known {
		d.Int64(n)
	} else {
		d.Null()
	}
}

func (d description) firstOf(name string, entries iter.Seq[stream.Entry]) {
	d.field(name)
	for e := range entries {
		replyEntry(d.Writer, e, 0)
		return
	}
	d.Null()
}

func streamInfo(c *command.Call) error {
	const defaultCount = 10
	a := &c.Args
	s, err := mustExist(readStream(c, a.Key()))
	if err != nil {
		return err
	}
	full, count := a.Word("FULL"), int64(defaultCount)
	if full && a.Len() == 2 && a.Word("COUNT") {
		if count = a.Int(); count < 0 {
			count = defaultCount
		}
	}
	if a.More() {
		a.Fail(c.SubcommandError())
	}
	if err := a.Err(); err != nil {
		return err
	}
	d := description{c.Reply}
	if !full {
		d.counters(s, 3)
		d.field("groups").Int(s.GroupCount())
		d.firstOf("first-entry", s.Forward(stream.Everything))
		d.firstOf("last-entry", s.Backward(stream.Everything))
		return nil
	}
	d.counters(s, 2)
	replyRange(d.field("entries"), s, stream.Everything, orAll(count), false)
	d.field("groups").Array(s.GroupCount())
	for name, g := range s.Groups {
		d.wholeGroup(s, name, g, orAll(count))
	}
	return nil
}

// counters starts the description of a stream, and leaves room for more fields.
func (d description) counters(s *stream.Stream, more int) {
	nodes, pages := s.Nodes()
	dedup := s.DedupStats()
	d.Map(13 + more)
	d.field("length").Int(s.Len())
	d.field("radix-tree-keys").Int(nodes)
	d.field("radix-tree-nodes").Int(1 + pages)
	replyID(d.field("last-generated-id"), s.LastID)
	replyID(d.field("max-deleted-entry-id"), s.MaxDeletedID)
	d.field("entries-added").Int64(s.Added)
	replyID(d.field("recorded-first-entry-id"), s.FirstID())
	d.field("idmp-duration").Int(s.Window().Seconds)
	d.field("idmp-maxsize").Int(s.Window().Size)
	d.field("pids-tracked").Int(dedup.Producers)
	d.field("iids-tracked").Int(dedup.Tracked)
	d.field("iids-added").Int64(dedup.Added)
	d.field("iids-duplicates").Int64(dedup.Duplicates)
}

// progress writes three fields.
func (d description) progress(s *stream.Stream, g *stream.Group) {
	lag, known := s.Lag(g)
	replyID(d.field("last-delivered-id"), g.LastID)
	d.ifKnown("entries-read", g.Read, g.Read != stream.Unknown)
	d.ifKnown("lag", lag, known)
}

func (d description) wholeGroup(s *stream.Stream, name string, g *stream.Group, most int) {
	d.Map(8)
	d.field("name").BulkString(name)
	d.progress(s, g)
	d.field("pel-count").Int(g.PendingCount())
	d.field("nacked-count").Int(g.ReleasedCount())
	d.pending(g, nil, min(g.PendingCount(), most))
	d.field("consumers").Array(g.ConsumerCount())
	for consumer := range g.Consumers {
		d.Map(5)
		d.field("name").BulkString(consumer.Name)
		d.field("seen-time").Int64(consumer.Seen)
		d.field("active-time").Int64(consumer.Active)
		d.field("pel-count").Int(consumer.PendingCount())
		d.pending(g, consumer, min(consumer.PendingCount(), most))
	}
}

// pending lists the first pending entries of a consumer or, with their consumers, of the whole group.
func (d description) pending(g *stream.Group, owner *stream.Consumer, count int) {
	d.field("pending").Array(count)
	for id, delivery := range g.PendingIn(stream.Everything, owner) {
		if count--; count < 0 {
			return
		}
		if owner == nil {
			d.Array(4)
			replyID(d.Writer, id)
			d.BulkString(delivery.Consumer)
		} else {
			d.Array(3)
			replyID(d.Writer, id)
		}
		d.Int64(delivery.Time)
		d.Int64(delivery.Count)
	}
}

func groupsInfo(c *command.Call) error {
	s, err := mustExist(readStream(c, c.Args.Key()))
	if err != nil {
		return err
	}
	d := description{c.Reply}
	d.Array(s.GroupCount())
	for name, g := range s.Groups {
		d.Map(6)
		d.field("name").BulkString(name)
		d.field("consumers").Int(g.ConsumerCount())
		d.field("pending").Int(g.PendingCount())
		d.progress(s, g)
	}
	return nil
}

func consumersInfo(c *command.Call) error {
	key, name := c.Args.Key(), c.Args.Bytes()
	s, err := mustExist(readStream(c, key))
	if err != nil {
		return err
	}
	g := s.Group(name)
	if g == nil {
		return errNoGroup(key, name)
	}
	d, now := description{c.Reply}, c.Tx.Now()
	d.Array(g.ConsumerCount())
	for consumer := range g.Consumers {
		inactive := int64(stream.Never)
		if consumer.Active != stream.Never {
			inactive = max(now-consumer.Active, 0)
		}
		d.Map(4)
		d.field("name").BulkString(consumer.Name)
		d.field("pending").Int(consumer.PendingCount())
		d.field("idle").Int64(max(now-consumer.Seen, 0))
		d.field("inactive").Int64(inactive)
	}
	return nil
}
