package streams

import (
	"cmp"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/stream"
	"github.com/bitloom/bitloom/internal/types/value"
)

// undelivered is the position that > stands for.
var undelivered = stream.MaxID

// A reading is the part of XREADGROUP in one stream.
type reading struct {
	change
	history bool // it lists the consumer's pending entries, even if there are none
	claims  bool // its entries come with their idle times and counts
}

func (r *reading) answers() bool { return r.history || len(r.deliveries) > 0 }

func xreadgroup(c *command.Call) error {
	var r request
	if err := r.parse(c, true); err != nil {
		return err
	}
	sources, err := r.findGroups(c, make([]source, 0, fewSources))
	if err != nil {
		return err
	}
	readings, answers, changed := make([]reading, 0, fewSources), 0, false
	for i, s := range sources {
		g, _ := editGroup(c, s.key, r.group)
		sources[i].stream = g.Stream
		readings = append(readings, r.deliver(c, g, s.after))
		if changed = readings[i].announce(c) || changed; readings[i].answers() {
			answers++
		}
	}
	if changed {
		journalEffects(c, func() {
			for i := range readings {
				readings[i].journal(c)
			}
		})
	}
	if answers > 0 {
		replyStreams(c.Reply, answers)
	}
	for i := range readings {
		readings[i].reply(c.Reply)
		readings[i].release()
	}
	if answers > 0 || !r.waits(c) {
		return nil
	}
	return c.Wait(r.waitInGroup(c, sources))
}

// findGroups checks every stream and asks for memory, before anything changes.
func (r *request) findGroups(c *command.Call, sources []source) ([]source, error) {
	most, names := 0, 0
	unread := map[*stream.Stream]int{} // they are pending by the time that a stream is named again
	for _, text := range r.ids {
		key := sourceKey(c)
		s, err := readStream(c, key)
		g := s.Group(r.group)
		if g == nil {
			return nil, cmp.Or(err, errNoKeyOrGroup(key, r.group, " in XREADGROUP with GROUP option"))
		}
		after := groupPosition(&c.Args, text)
		if err := c.Args.Err(); err != nil {
			return nil, err
		}
		if after != undelivered || r.claims {
			again := min(g.PendingCount()+unread[s], r.count)
			most, names = most+again, names+again*namesLen(key, r.group, r.consumer)
		}
		if after == undelivered {
			count := s.Count(stream.After(g.LastID), r.count)
			most, unread[s] = most+count, unread[s]+count
		}
		names += namesLen(key, r.group, r.consumer)
		sources = append(sources, source{key, s, after})
	}
	return sources, askForDeliveries(c, most+len(sources), r.consumer, names)
}

func groupPosition(a *command.Args, text []byte) stream.ID {
	switch string(text) {
	case ">":
		return undelivered
	case "$", "+":
		a.Fail(command.Errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer "+
			"by specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", text))
	}
	return idFrom(a, text, 0)
}

func (r *request) deliver(c *command.Call, g group, after stream.ID) reading {
	ch := beginChange(c, g, r.consumer)
	if after != undelivered {
		r.claims = false // for the streams that follow too, as in Redis
		ch.deliverAgain(after, r.count)
		return reading{change: ch, history: true}
	}
	if r.claims {
		ch.deliverIdle(r.minIdle, r.count)
	}
	if len(ch.deliveries) < r.count {
		ch.deliverNew(r.count, r.noAck)
	}
	if len(ch.deliveries) > 0 && ch.deliveries[0].recorded {
		ch.consumer.Active = ch.time
	}
	return reading{change: ch, claims: r.claims}
}

func (ch *change) deliverNew(most int, noAck bool) {
	for e := range ch.Stream.Forward(stream.After(ch.LastID)) {
		ch.Advance(e.ID)
		ch.noteMove()
		if noAck {
			ch.deliveries = append(ch.deliveries, delivery{entry: e})
		} else {
			ch.hand(delivery{entry: e, count: 1})
		}
		if len(ch.deliveries) == most {
			return
		}
	}
}

func (ch *change) deliverIdle(minIdle int64, most int) {
	for id, d := range ch.Queue {
		if len(ch.deliveries) == most || d.Idle(ch.time) < minIdle {
			break
		}
		if e, found := ch.Stream.Get(id); found {
			ch.deliveries = append(ch.deliveries, delivery{entry: e, count: stream.OneMore(d.Count), idle: d.Idle(ch.time), earlier: d.Count})
		}
	}
	ch.handListed()
}

func (ch *change) deliverAgain(after stream.ID, most int) {
	for id, d := range ch.PendingIn(stream.After(after), ch.consumer) {
		e, found := ch.Stream.Get(id)
		if ch.deliveries = append(ch.deliveries, delivery{entry: e, gone: !found, count: stream.OneMore(d.Count)}); len(ch.deliveries) == most {
			break
		}
	}
	ch.handListed()
}

// handListed hands over the deliveries that were listed while the pending entries were being walked, and so could not change.
func (ch *change) handListed() {
	for i := range ch.deliveries {
		if d := &ch.deliveries[i]; !d.gone {
			ch.assign(d)
		}
	}
}

func (r *reading) reply(w *resp.Writer) {
	if !r.answers() {
		return
	}
	replyStreamName(w, r.key.Name)
	w.Array(len(r.deliveries))
	for i := range r.deliveries {
		switch d := &r.deliveries[i]; {
		case d.gone:
			w.Array(2)
			replyID(w, d.entry.ID)
			w.NullArray()
		case r.claims:
			replyEntry(w, d.entry, 2)
			w.Int64(d.idle)
			w.Int64(d.earlier)
		default:
			replyEntry(w, d.entry, 0)
		}
	}
}

// waitInGroup also ends when a stream or its group goes, which is an error, or an entry has been idle for long enough.
func (r *request) waitInGroup(c *command.Call, sources []source) command.Wait {
	w, name, claims := r.waitFor(sources), r.group, r.claims
	w.NeedsKeys = true
	w.Ready = func(o value.Object) bool {
		s, isStream := o.(*stream.Stream)
		if !isStream || claims {
			return true
		}
		g := s.Group(name)
		return g == nil || g.LastID.Before(s.TopID())
	}
	if claims {
		w.Retry = time.Now().Add(r.untilClaimable(c.Tx.Now(), sources))
	}
	return w
}

// untilClaimable allows for deliveries to other consumers during the wait, which wake nobody.
func (r *request) untilClaimable(now int64, sources []source) time.Duration {
	const shortestPoll, longestPoll = 100, 60_000
	millis := min(max(r.minIdle, shortestPoll), longestPoll)
	for _, s := range sources {
		for id, d := range s.stream.Group(r.group).Queue {
			if s.stream.Has(id) {
				millis = min(millis, r.minIdle-d.Idle(now))
				break
			}
		}
	}
	return time.Duration(millis) * time.Millisecond
}
