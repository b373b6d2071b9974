package streams

import (
	"cmp"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// A request is the arguments of XREAD or XREADGROUP, up to the keys.
type request struct {
	count   int
	blocks  bool
	timeout time.Duration
	ids     [][]byte // one for each key

	group, consumer []byte
	hasGroup, noAck bool
	claims          bool
	minIdle         int64
}

// findStreams places the keys: the first half of what follows STREAMS.
func findStreams(args [][]byte, _ command.KeyRange) (keys, _ command.KeyRange) {
	for i := 1; i < len(args); i++ {
		switch is := func(word string) bool { return command.IsWord(args[i], word) }; {
		case is("STREAMS") && (len(args)-i)%2 == 1:
			return command.KeyRange{From: i + 1, To: i + 1 + (len(args)-i)/2}, command.KeyRange{}
		case is("COUNT"), is("BLOCK"), is("CLAIM"):
			i++
		case is("GROUP"):
			i += 2
		case !is("NOACK"):
			return keys, keys
		}
	}
	return keys, keys
}

// parse leaves the arguments at the first key.
func (r *request) parse(c *command.Call, inGroup bool) error {
	a := &c.Args
	needGroup := func(word string) {
		if !inGroup {
			a.Fail(command.Errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", word))
		}
	}
	for r.count = orAll(0); a.Err() == nil && !option(a, "STREAMS"); {
		switch {
		case option(a, "COUNT"):
			r.count = orAll(a.Int())
		case option(a, "BLOCK"):
			r.blocks, r.timeout = true, syntax.TimeoutMillis(a)
		case a.Len() > 2 && a.Word("GROUP"):
			needGroup("GROUP")
			r.hasGroup, r.group, r.consumer = true, a.Bytes(), a.Bytes()
		case a.Word("NOACK"):
			needGroup("NOACK")
			r.noAck = true
		case option(a, "CLAIM"):
			needGroup("CLAIM")
			if r.claims, r.minIdle = true, intOr(a, command.Error("ERR min-idle-time is not an integer or out of range")); r.minIdle < 0 {
				a.Fail(command.Error("ERR min-idle-time must be a positive integer"))
			}
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	switch {
	case a.Err() != nil:
		return a.Err()
	case a.Len()%2 != 0 && inGroup:
		return command.Error("ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
	case a.Len()%2 != 0:
		return command.Error("ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	case inGroup && !r.hasGroup:
		return command.Error("ERR Missing GROUP option for XREADGROUP")
	}
	r.ids = a.All()[len(a.All())-a.Len()/2:]
	return nil
}

// A source is one of the streams of a read.
type source struct {
	key    keyspace.Key
	stream *stream.Stream
	after  stream.ID
}

// fewSources fit on the stack.
const fewSources = 4

// waits reports whether a read that has found nothing is to wait. If not, it has replied.
func (r *request) waits(c *command.Call) bool {
	if !r.blocks || !c.MayBlock() {
		c.Reply.NullArray()
		return false
	}
	return true
}

func (r *request) waitFor(sources []source) command.Wait {
	keys := make([]keyspace.Key, len(sources))
	for i := range sources {
		keys[i] = sources[i].key
	}
	return command.Wait{Keys: keys, Deadline: command.DeadlineAfter(r.timeout)}
}

func xread(c *command.Call) error {
	var r request
	if err := r.parse(c, false); err != nil {
		return err
	}
	sources := make([]source, 0, fewSources)
	for _, text := range r.ids {
		key := c.Args.Key()
		s, err := readStream(c, key)
		after := readPosition(&c.Args, text, s)
		if err = cmp.Or(err, c.Args.Err()); err != nil {
			return err
		}
		sources = append(sources, source{key, s, after})
	}
	if slices.ContainsFunc(sources, source.hasNews) {
		sources = slices.DeleteFunc(sources, func(s source) bool { return !s.hasNews() })
		replyStreams(c.Reply, len(sources))
		for _, s := range sources {
			replyStreamName(c.Reply, s.key.Name)
			replyRange(c.Reply, s.stream, stream.After(s.after), r.count, false)
		}
		return nil
	}
	if !r.waits(c) {
		return nil
	}
	for i, text := range r.ids { // when the command runs again, $ must still mean what it does now
		if string(text) == "$" {
			r.ids[i] = sources[i].after.Append(nil)
		}
	}
	w := r.waitFor(sources)
	w.Ready = command.Holds[*stream.Stream]
	return c.Wait(w)
}

func (s source) hasNews() bool { return s.after.Before(s.stream.TopID()) }

// readPosition returns the ID after which XREAD starts.
func readPosition(a *command.Args, text []byte, s *stream.Stream) stream.ID {
	switch string(text) {
	case "$":
		return s.LastID
	case "+":
		if id, ok := s.TopID().Previous(); ok {
			return id
		}
		return stream.ID{}
	case ">":
		a.Fail(command.Error("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option."))
	}
	return idFrom(a, text, 0)
}
