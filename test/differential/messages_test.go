//go:build redis || redisbloom

package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestSubscriptionsAgree(t *testing.T) {
	play(t, 1, func(d *duel) {
		both := []*session{d.session, d.other}
		for range 300 {
			actor := d.IntN(2)
			args := pubsubCommand(d)
			both[actor].overhear(args, inAnyOrder, args)
			both[1-actor].overhear(args, inAnyOrder)
		}
		for _, s := range both {
			s.ask("RESET")
		}
	})
}

func pubsubCommand(d *duel) command {
	// The empty name is left out: in Redis, the pattern * does not match it.
	channel := func() string { return pick(d, "a", "ab", "b", "a*", "\r\n") }
	name := func() string { return pick(d, channel(), channel(), "*", "?b", "[ab]") }
	kind := pick(d, "", "P", "S")
	switch d.IntN(10) {
	case 0, 1:
		return join(command{kind + "SUBSCRIBE"}, d.repeat(1, 3, name))
	case 2, 3, 4, 5:
		return join(command{kind + "UNSUBSCRIBE"}, d.repeat(0, pick(d, 0, 0, 3), name))
	case 6:
		return pick(d, command{"PUBSUB", "NUMPAT"}, command{"GET", "k"},
			join(command{"PUBSUB", pick(d, "NUMSUB", "SHARDNUMSUB", "CHANNELS", "SHARDCHANNELS")}, d.repeat(0, 2, name)))
	}
	return command{pick(d, "PUBLISH", "SPUBLISH"), channel(), d.bytes(d.IntN(4))}
}

// writers are the generators whose events and invalidations are compared.
var writers = map[string]func(*duel) command{
	"strings": func(d *duel) command {
		return pick(d, stringCommand, wholeStringCommand, manyStringsCommand, counterCommand, boundedIncrement)(d)
	},
	"keys":    func(d *duel) command { return pick(d, keyCommand, transferCommand, databaseCommand, stringCommand)(d) },
	"bitmaps": watchableBitmapCommand,
	"hyperloglogs": func(d *duel) command {
		return pick(d, join(command{"PFADD", d.key()}, d.repeat(0, 2, func() string { return itoa(d.IntN(9)) })),
			join(command{pick(d, "PFCOUNT", "PFMERGE")}, d.repeat(1, 3, d.key)))
	},
	"hashes": func(d *duel) command { return pick(d, fieldCommand, fieldExpiryCommand)(d, d.key()) },
	"sets": func(d *duel) command {
		if d.oneIn(4) {
			return pick(d, command{"SPOP", d.key(), pick(d, "0", "99999")}, command{"SMEMBERS", d.key()},
				join(command{pick(d, "SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE")}, d.repeat(2, 3, d.key)))
		}
		return memberCommand(d, d.key())
	},
}

// withEachWriter runs steps whose commands are a writer's, among some that free or spoil keys.
func withEachWriter(t *testing.T, redis *harness.Process, round func(d *duel, next func() command)) {
	t.Helper()
	for name, writer := range writers {
		t.Run(name, func(t *testing.T) {
			playAgainst(t, redis, (*rounds+3)/4, 1, func(d *duel) {
				round(d, func() command {
					if d.oneIn(8) {
						return pick(d, command{"DEL", d.key(), d.key()}, command{"DEL", d.key()}, command{"SET", d.key(), "v"})
					}
					args := writer(d)
					if args[0] == "SPOP" { // with another count, it would pick at random
						return args
					}
					return d.garble(args)
				})
			})
		})
	}
}

func TestKeyspaceEventsAgree(t *testing.T) {
	withEachWriter(t, harness.Redis(t), func(d *duel, next func() command) {
		d.ask("CONFIG", "SET", "notify-keyspace-events", "KEAmnoc")
		d.other.ask("PSUBSCRIBE", "__key*")
		for range 600 {
			args := next()
			d.ask(args...)
			d.other.overhear(args, inOrder)
		}
	})
}

func TestInvalidationsAgree(t *testing.T) {
	withEachWriter(t, harness.Redis(t), func(d *duel, next func() command) {
		redirects := map[*harness.Conn]string{
			d.ours: d.other.askOne(d.other.ours, "CLIENT", "ID").Text, d.theirs: d.other.askOne(d.other.theirs, "CLIENT", "ID").Text,
		}
		d.other.ask("SUBSCRIBE", "__redis__:invalidate")
		for _, mode := range []string{"", "NOLOOP", "OPTIN", "OPTOUT", "BCAST", "BCAST PREFIX k1 PREFIX k2", "BCAST NOLOOP"} {
			d.ask("CLIENT", "TRACKING", "OFF")
			for server, id := range redirects {
				d.check("CLIENT TRACKING", d.askOne(server, strings.Fields("CLIENT TRACKING ON REDIRECT "+id+" "+mode)...).Err())
			}
			d.ask("FLUSHALL") // Redis keeps what was read in another mode
			for range 100 {
				if d.oneIn(3) {
					d.send("CLIENT", "CACHING", pick(d, "YES", "NO"))
					d.send("EXISTS", d.key(), d.key())
				}
				// Redis leaves caches stale after SWAPDB. Bitloom flushes them.
				if args := next(); args[0] != "SWAPDB" {
					d.ask(args...)
					d.other.overhear(args, inAnyOrder)
				}
			}
		}
	})
}

func TestTrackingOptionsAgree(t *testing.T) {
	option := func(d *duel) string {
		return pick(d, "BCAST", "BCAST", "OPTIN", "OPTOUT", "NOLOOP", "PREFIX a", "PREFIX ab", "PREFIX b", "REDIRECT 0", "PREFIX")
	}
	play(t, 300, func(d *duel) {
		options := strings.Join(d.repeat(0, 3, func() string { return option(d) }), " ")
		d.try(join(command{"CLIENT", "TRACKING", pick(d, "ON", "ON", "OFF")}, strings.Fields(options))...)
		d.try("CLIENT", "CACHING", d.option("YES", "NO"))
		d.send("CLIENT", "GETREDIR")
		d.send("CLIENT", "TRACKINGINFO")
		d.send("PING")
	})
}

// overhear sends any commands, and compares everything that the connection has been sent since cause.
func (s *session) overhear(cause command, spell func([]harness.Reply) string, commands ...command) {
	for _, args := range commands {
		s.duel.note(s.name, args)
	}
	hear := func(server *harness.Conn) string {
		// A message that a command causes on its own connection may follow the whole pipeline.
		return spell(append(s.untilPong(server, commands...), s.untilPong(server)...))
	}
	if ours, theirs := hear(s.ours), hear(s.theirs); ours != theirs {
		s.duel.disagree(cause, ours, theirs)
	}
}

func (s *session) untilPong(server *harness.Conn, commands ...command) (heard []harness.Reply) {
	const marker = "the end"
	s.duel.check("sending", server.Send(append(commands, command{"PING", marker})...))
	for {
		reply, err := server.Receive()
		s.duel.check("receiving", err)
		if strings.HasSuffix(reply.Raw, marker+"\r\n") {
			return heard
		}
		heard = append(heard, reply)
	}
}

func inOrder(replies []harness.Reply) (text string) {
	for _, reply := range replies {
		text += string(reply.Kind()) + strings.Join(reply.Texts(), " ") + ";"
	}
	return text
}

// inAnyOrder is for what Redis sends in the order of a hash table: it keeps only which lines came.
func inAnyOrder(replies []harness.Reply) string {
	var lines []string
	for _, reply := range replies {
		lines = append(lines, strings.Split(reply.Raw, "\r\n")...)
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}
