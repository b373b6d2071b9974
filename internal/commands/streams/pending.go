package streams

import (
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

func xack(c *command.Call) error {
	g, err := editGroup(c, sourceKey(c), c.Args.Bytes())
	var ids [][]byte
	if g.Group != nil {
		ids = c.Args.Rest()
		err = checkIDs(&c.Args, ids)
	}
	if err != nil {
		return err
	}
	acknowledged := 0
	for _, text := range ids {
		if g.Ack(checkedID(text)) {
			acknowledged++
		}
	}
	announceRemoval(c, g.key, false, acknowledged > 0)
	c.Reply.Int(acknowledged)
	return nil
}

// A release is what XNACK is asked to do.
type release struct {
	ids   [][]byte
	undo  bool  // the latest delivery is not to count
	count int64 // of deliveries, unless it is negative
	force bool
}

func (r *release) parse(a *command.Args) error {
	switch r.count = -1; {
	case a.Word("SILENT"):
		r.undo = true
	case a.Word("FATAL"):
		r.count = math.MaxInt64
	case !a.Word("FAIL"):
		return command.Error("ERR mode must be SILENT, FAIL, or FATAL")
	}
	for a.More() {
		switch {
		case option(a, "IDS"):
			r.ids = countedIDs(a, math.MaxInt32, command.Error("ERR numids must be a positive integer"), command.Error("ERR number of IDs doesn't match numids"))
		case a.Word("FORCE"):
			r.force = true
		case option(a, "RETRYCOUNT"):
			r.count = notNegative(a, command.Error("ERR Invalid RETRYCOUNT value, must be >= 0"))
		default:
			a.Fail(command.Errorf("ERR Unrecognized XNACK option '%s'", quoted(a.Bytes())))
		}
	}
	if r.ids == nil {
		a.Fail(command.Error("ERR syntax error, expected IDS keyword"))
	}
	return checkIDs(a, r.ids)
}

func xnack(c *command.Call) error {
	g, err := requireGroup(c, c.Args.Key(), c.Args.Bytes())
	if err != nil {
		return err
	}
	var r release
	if err := r.parse(&c.Args); err != nil {
		return err
	}
	if err := askForDeliveries(c, len(r.ids), nil, 0); err != nil {
		return err
	}
	released := 0
	for _, text := range r.ids {
		id := checkedID(text)
		d, pending := g.Pending(id)
		switch {
		case !pending && (!r.force || !g.Stream.Has(id)):
			continue
		case r.count >= 0:
			d.Count = r.count
		case r.undo:
			d.Count = max(d.Count-1, 0)
		}
		g.SetPending(id, stream.Delivery{Count: d.Count, Released: true})
		released++
	}
	if released > 0 {
		c.Tx.ChangedQuietly(g.key, keyspace.NoEvent)
		c.Tx.Wake(g.key)
	}
	c.Reply.Int(released)
	return nil
}

// A pendingQuery is the optional arguments of XPENDING.
type pendingQuery struct {
	ids        stream.Range
	minIdle    int64
	count      int64
	consumer   []byte
	byConsumer bool
}

func (q *pendingQuery) parse(a *command.Args) {
	if a.Len() < 3 || a.Len() > 6 {
		a.Fail(command.ErrSyntax)
	}
	if a.Word("IDLE") {
		q.minIdle = a.Int()
	}
	start, end := a.Bytes(), a.Bytes()
	q.count = a.Int()
	q.ids = rangeOf(a, start, end)
	if q.byConsumer = a.More(); q.byConsumer {
		q.consumer = a.Bytes() // Redis ignores what follows
	}
}

func xpending(c *command.Call) error {
	key, name, summary := c.Args.Key(), c.Args.Bytes(), !c.Args.More()
	var q pendingQuery
	if !summary {
		q.parse(&c.Args)
	}
	s, err := readStream(c, key)
	switch g := s.Group(name); {
	case err != nil:
		return err
	case g == nil:
		return errNoKeyOrGroup(key, name, "")
	case summary:
		replyPendingSummary(c.Reply, g)
	default:
		q.reply(c.Reply, g, c.Tx.Now())
	}
	return nil
}

func replyPendingSummary(w *resp.Writer, g *stream.Group) {
	w.Array(4)
	if w.Int(g.PendingCount()); g.PendingCount() == 0 {
		w.Null()
		w.Null()
		w.NullArray()
		return
	}
	replyID(w, g.PendingRange().First)
	replyID(w, g.PendingRange().Last)
	busy := 0
	for consumer := range g.Consumers {
		busy += min(consumer.PendingCount(), 1)
	}
	w.Array(busy)
	for consumer := range g.Consumers {
		if consumer.PendingCount() > 0 {
			w.Array(2)
			w.BulkString(consumer.Name)
			w.BulkString(strconv.Itoa(consumer.PendingCount()))
		}
	}
}

func (q *pendingQuery) reply(w *resp.Writer, g *stream.Group, now int64) {
	var owner *stream.Consumer
	if q.byConsumer {
		if owner = g.Consumer(q.consumer); owner == nil {
			q.count = 0
		}
	}
	visit := func(each func(stream.ID, stream.Delivery)) (count int64) {
		for id, d := range g.PendingIn(q.ids, owner) {
			if count >= q.count {
				break
			}
			if d.IdleFor(q.minIdle, now) {
				each(id, d)
				count++
			}
		}
		return count
	}
	w.Array(int(visit(func(stream.ID, stream.Delivery) {})))
	visit(func(id stream.ID, d stream.Delivery) {
		w.Array(4)
		replyID(w, id)
		if w.BulkString(d.Consumer); d.Released {
			w.Int(-1)
		} else {
			w.Int64(d.Idle(now))
		}
		w.Int64(d.Count)
	})
}
