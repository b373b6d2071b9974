package streams

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// claimOptions are those of XCLAIM, of which XAUTOCLAIM has some.
type claimOptions struct {
	minIdle       int64
	time          int64
	count         int64 // of deliveries, unless it is negative
	force, justID bool
	lastID        stream.ID
}

func (o *claimOptions) read(a *command.Args, now int64) {
	switch {
	case a.Word("FORCE"):
		o.force = true
	case a.Word("JUSTID"):
		o.justID = true
	case option(a, "IDLE"):
		o.time = now - intOr(a, command.Error("ERR Invalid IDLE option argument for XCLAIM"))
	case option(a, "TIME"):
		o.time = intOr(a, command.Error("ERR Invalid TIME option argument for XCLAIM"))
	case option(a, "RETRYCOUNT"):
		o.count = intOr(a, command.Error("ERR Invalid RETRYCOUNT option argument for XCLAIM"))
	case option(a, "LASTID"):
		o.lastID = readID(a)
	default:
		a.Fail(command.Errorf("ERR Unrecognized XCLAIM option '%s'", quoted(a.Bytes())))
	}
}

// claim takes an entry for the consumer if it may. One that has gone from the stream stops being pending.
func (ch *change) claim(id stream.ID, o *claimOptions, now int64) {
	e, exists := ch.Stream.Get(id)
	d, pending := ch.Pending(id)
	switch {
	case !exists:
		ch.drop(id)
		return
	case !pending && o.force:
		d.Count = 1
	case !pending || !d.IdleFor(o.minIdle, now):
		return
	}
	if o.count >= 0 {
		d.Count = o.count
	} else if !o.justID {
		d.Count = stream.OneMore(d.Count)
	}
	ch.hand(delivery{entry: e, count: d.Count})
	ch.consumer.Active = now
}

func xclaim(c *command.Call) error {
	a := &c.Args
	g, err := requireGroup(c, sourceKey(c), a.Bytes())
	if err != nil {
		return err
	}
	consumer, now := a.Bytes(), c.Tx.Now()
	o := claimOptions{minIdle: intOr(a, command.Error("ERR Invalid min-idle-time argument for XCLAIM")), time: now, count: -1}
	ids := leadingIDs(a)
	for a.More() {
		o.read(a, now)
	}
	if a.Err() != nil {
		return a.Err()
	}
	if err := askForDeliveries(c, len(ids), consumer, len(ids)*namesLen(g.key, g.name, consumer)); err != nil {
		return err
	}
	ch := beginChange(c, g, consumer)
	defer ch.release()
	if o.time >= 0 && o.time < now { // a client's clock may be ahead
		ch.time = o.time
	}
	if g.LastID.Before(o.lastID) {
		g.LastID = o.lastID
		ch.noteMove()
	}
	for _, text := range ids {
		ch.claim(checkedID(text), &o, now)
	}
	ch.finishClaims(c)
	ch.replyListed(c.Reply, false, o.justID)
	return nil
}

// leadingIDs reads arguments for as long as they are IDs.
func leadingIDs(a *command.Args) [][]byte {
	rest := a.All()[len(a.All())-a.Len():]
	for i, text := range rest {
		if _, ok := parseID(text, 0); !ok {
			return rest[:i]
		}
		a.Bytes()
	}
	return rest
}

func (ch *change) finishClaims(c *command.Call) {
	if ch.announce(c) {
		journalEffects(c, func() { ch.journal(c) })
	}
}

// replyListed writes either the entries that were claimed, or those that have gone.
func (ch *change) replyListed(w *resp.Writer, gone, justID bool) {
	count := 0
	for i := range ch.deliveries {
		if ch.deliveries[i].gone == gone {
			count++
		}
	}
	w.Array(count)
	for i := range ch.deliveries {
		switch d := &ch.deliveries[i]; {
		case d.gone != gone:
		case justID:
			replyID(w, d.entry.ID)
		default:
			replyEntry(w, d.entry, 0)
		}
	}
}

func xautoclaim(c *command.Call) error {
	const defaultCount, looksPerClaim, mostCount = 100, 10, math.MaxInt64 / 16
	a := &c.Args
	key, name, consumer := sourceKey(c), a.Bytes(), a.Bytes()
	o := claimOptions{minIdle: intOr(a, command.Error("ERR Invalid min-idle-time argument for XAUTOCLAIM")), count: -1}
	start, most := startOf(a, a.Bytes()), defaultCount
	for a.More() {
		switch {
		case option(a, "COUNT"):
			most = int(a.IntIn(1, mostCount, command.Error("ERR COUNT must be > 0")))
		case a.Word("JUSTID"):
			o.justID = true
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	g, err := requireGroup(c, key, name)
	if err != nil {
		return err
	}
	count := min(most, g.PendingCount())
	if err := askForDeliveries(c, count, consumer, count*namesLen(key, name, consumer)); err != nil {
		return err
	}
	ch := beginChange(c, g, consumer)
	defer ch.release()
	cursor, more := g.FirstPending(stream.Range{First: start, Last: stream.MaxID})
	for looks := most * looksPerClaim; more && looks > 0 && len(ch.deliveries) < most; looks-- {
		ch.claim(cursor, &o, ch.time)
		cursor, more = g.FirstPending(stream.After(cursor))
	}
	ch.finishClaims(c)
	c.Reply.Array(3)
	replyID(c.Reply, cursor)
	ch.replyListed(c.Reply, false, o.justID)
	ch.replyListed(c.Reply, true, true)
	return nil
}
