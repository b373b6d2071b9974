//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func init() {
	contentReaders["stream"] = func(d *duel, key string) { d.send("XINFO", "STREAM", key, "FULL", "COUNT", "0") }
	writers["streams"] = func(d *duel) command { return replicatedByRedis(d, d.key()) }
	for _, name := range []string{"XINFO", "XPENDING", "XREADGROUP"} {
		looseRules[name] = sameButForStreamTimes
	}
}

func TestStreamsAgree(t *testing.T) {
	play(t, 1, func(d *duel) {
		d.limitNodes()
		for range 1500 {
			streamStep(d, d.try)
			if d.oneIn(15) {
				d.try(d.groupRead(d.streamKey(), "CLAIM", d.minIdle())...)
			}
		}
	})
}

func TestStreamCommandsTripTheSameWatches(t *testing.T) {
	play(t, 200, func(d *duel) { d.watching(func(d *duel) { d.send(streamWrite(d, d.key())...) }) })
}

// Claims by XREADGROUP are left out: a reload orders the deliveries of one millisecond by their IDs.
func TestDumpsOfStreamsMoveBothWays(t *testing.T) {
	play(t, 60, func(d *duel) {
		if d.oneIn(20) {
			d.limitNodes()
		}
		for range 12 {
			streamStep(d, d.send)
		}
		if to := d.streamKey(); d.swapDumps(d.streamKey(), to) {
			contentReaders[d.ask("TYPE", to).Text](d, to)
		}
	})
}

func TestFilesOfStreamsMoveBothWays(t *testing.T) {
	playWithFiles(t, harness.Redis, func(d *duel) {
		for range 8 {
			d.send(replicatedByRedis(d, d.streamKey())...)
		}
	})
}

// Bitloom replicates more than Redis does, such as the counts that a read of history raises.
func TestReplicasGetEveryChangeToAStream(t *testing.T) {
	playAgainst(t, harness.Redis(t), (*rounds+7)/8, 1, func(d *duel) {
		primary := harness.NewClient(d.t, d.ours)
		primary.Do("CONFIG", "SET", "replicas-have-new-streams", "yes", "shutdown-timeout", "0")
		primary.Do("CONFIG", "RESETSTAT")
		d.limitNodes()
		replicas := []*harness.Client{replicaOf(d.t, primary, harness.Bitloom), replicaOf(d.t, primary, harness.Redis)}
		for range 20 {
			for range 100 {
				key := d.streamKey()
				d.send(streamWrite(d, key)...)
				if d.oneIn(10) {
					d.send(d.groupRead(key, "CLAIM", d.minIdle())...)
					d.addWithAutoID(key)
				}
			}
			d.flush()
			for _, replica := range replicas {
				want, got := settledContents(d.t, primary, replica)
				require.Equal(d.t, want, got)
			}
		}
		require.Equal(d.t, "2", primary.Info("sync_full"), "a further copy could hide a difference")
	})
}

func streamStep(d *duel, send func(...string)) {
	switch key := d.streamKey(); d.IntN(40) {
	case 0:
		if d.oneIn(4) {
			d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"COPY", d.streamKey(), key, "REPLACE"})...)
		}
	case 1: // nothing blocks inside MULTI
		d.send("MULTI")
		d.send(pick(d, d.groupRead(key, "BLOCK", "0"), command{"XREAD", "BLOCK", pick(d, "0", "5", "-1", "x"), "STREAMS", key, pick(d, "$", d.entryID())})...)
		d.send("EXEC")
	case 2, 3:
		d.addWithAutoID(key)
	case 4: // these can make a group's count larger than the stream's, which a replica then cuts down
		send(pick(d,
			join(command{"XSETID", key, d.entryID()}, d.maybe("ENTRIESADDED", itoa(d.IntN(200))), d.maybe("MAXDELETEDID", d.entryID())),
			command{"XGROUP", pick(d, "CREATE", "SETID"), key, d.group(), d.entryID(), "ENTRIESREAD", itoa(d.between(-2, 50))})...)
	case 5:
		d.send("XIDMPRECORD", key, d.producer(), itoa(d.IntN(5)), d.entryID())
	case 6, 7, 8, 9, 10, 11, 12, 13, 14:
		send(streamRead(d, key)...)
	default:
		send(streamWrite(d, key)...)
	}
}

func (d *duel) limitNodes() {
	d.send("CONFIG", "SET", "stream-node-max-entries", pick(d, "100", "0", "1", "3", "7"), "stream-node-max-bytes", pick(d, "4096", "0", "150", "400"))
}

// addWithAutoID first moves the stream into the future, where the next ID owes nothing to the clock.
func (d *duel) addWithAutoID(key string) {
	d.send("XADD", key, d.streamMillis(0)+"-*", "f", "v")
	options := pick(d, nil, command{"IDMP", d.producer(), itoa(d.IntN(5))}, command{"IDMPAUTO", d.producer()})
	d.send(join(command{"XADD", key}, options, d.maybe(d.maybe(d.trim(d.policy())...)...), command{"*", "a", itoa(d.IntN(3))}, d.maybe("b", "x"))...)
}

// replicatedByRedis draws from the writes whose whole effect Redis sends to its log and its replicas.
func replicatedByRedis(d *duel, key string) command {
	switch d.IntN(20) {
	case 0, 1:
		return join(command{"XGROUP", "CREATE", key, d.group(), pick(d, "0", "$", d.entryID())}, d.maybe(d.option("MKSTREAM")))
	case 2, 3, 4:
		return d.groupRead(key)
	case 5:
		return join(command{"XACK", key, d.group()}, d.entryIDs())
	case 6:
		return pick(d, join(command{"XDEL", key}, d.entryIDs()), join(command{"XDELEX", key}, d.maybe("ACKED"), counted("IDS", 1, d.entryIDs())))
	case 7:
		return join(command{"XACKDEL", key, d.group()}, d.policy(), counted("IDS", 1, d.entryIDs()))
	case 8:
		return join(command{"XNACK", key, d.group(), d.option("SILENT", "FAIL", "FATAL")}, counted("IDS", 1, d.entryIDs()),
			d.maybe(d.maybe("RETRYCOUNT", itoa(d.IntN(9)))...), d.maybe(d.option("FORCE")))
	case 9:
		return join(command{"XCLAIM", key, d.group(), d.consumer(), d.minIdle()}, d.entryIDs(),
			pick(d, nil, nil, command{"IDLE", pick(d, "1000000", "2000000", "-5000000")}, command{"TIME", itoa(d.IntN(4))}),
			d.maybe(d.maybe("RETRYCOUNT", itoa(d.between(-1, 5)))...), d.maybe(d.option("FORCE")), d.maybe(d.option("JUSTID")))
	case 10:
		return join(command{"XAUTOCLAIM", key, d.group(), d.consumer(), d.minIdle(), d.rangeEnd("-")}, d.maybe("COUNT", itoa(d.between(0, 4))), d.maybe("JUSTID"))
	case 11:
		return pick(d, command{"XGROUP", "SETID", key, d.group(), pick(d, "0", "$", "-", d.entryID())},
			command{"XGROUP", pick(d, "CREATECONSUMER", "DELCONSUMER"), key, d.group(), d.consumer()}, command{"XGROUP", "DESTROY", key, d.group()},
			join(command{"XCFGSET", key}, d.maybe("IDMP-MAXSIZE", pick(d, "2", "100", "0")), d.maybe("IDMP-DURATION", pick(d, "100", "500", "86401"))),
			join(command{"XTRIM", key}, d.trim(d.maybe("KEEPREF"))))
	}
	return d.add(key, d.maybe(d.maybe(d.maybe(d.trim(nil)...)...)...))
}

func streamWrite(d *duel, key string) command {
	switch d.IntN(30) {
	case 0:
		return pick(d, join(command{"XTRIM", key}, d.trim(d.policy())), d.add(key, d.trim(d.policy())))
	case 1:
		return join(command{"XDELEX", key}, d.policy(), counted("IDS", 1, d.entryIDs()))
	case 2:
		return join(command{"XREADGROUP", "GROUP", d.group(), d.consumer()}, d.count(), d.maybe("CLAIM", "0"), command{"STREAMS", key, pick(d, "0", d.entryID())})
	case 3:
		return command{"XCLAIM", key, d.group(), d.consumer(), "0", d.entryID(), "LASTID", d.entryID()}
	case 4:
		return join(command{"XREADGROUP", "GROUP", d.group(), d.consumer()}, d.count(), command{"STREAMS", key, d.streamKey(), pick(d, ">", ">", "0", "$"), pick(d, ">", "0", "+")})
	}
	return replicatedByRedis(d, key)
}

func streamRead(d *duel, key string) command {
	position := func() string { return pick(d, "0", "$", "+", ">", d.entryID(), d.entryID(), d.entryID()) }
	return pick(d,
		command{"XLEN", key},
		join(command{"XRANGE", key, d.rangeEnd("-"), d.rangeEnd("+")}, d.count()),
		join(command{"XREVRANGE", key, d.rangeEnd("+"), d.rangeEnd("-")}, d.count()),
		join(command{"XREAD"}, d.count(), command{"STREAMS", key, position()}),
		join(command{"XREAD"}, d.count(), command{"STREAMS", key, d.streamKey(), position(), position()}),
		command{"XPENDING", key, d.group()},
		join(command{"XPENDING", key, d.group()}, d.maybe("IDLE", d.minIdle()), command{d.rangeEnd("-"), d.rangeEnd("+"), itoa(d.between(-1, 9))}, d.maybe(d.consumer())),
		join(command{"XINFO", "STREAM", key}, d.maybe(join(command{d.option("FULL")}, d.count())...)),
		command{"XINFO", "GROUPS", key},
		command{"XINFO", "CONSUMERS", key, d.group()},
	)
}

func (d *duel) streamKey() string {
	if d.oneIn(30) {
		return d.key()
	}
	return "k" + itoa(d.IntN(2))
}

func (d *duel) group() string    { return pick(d, "g", "g", "g", "h", "", "7") }
func (d *duel) consumer() string { return pick(d, "ann", "bob", "", "12") }
func (d *duel) producer() string { return pick(d, "p", "p", "q", "") }
func (d *duel) count() []string  { return d.maybe(d.option("COUNT"), itoa(d.between(-1, 6))) }
func (d *duel) policy() []string { return d.maybe(d.option("KEEPREF", "DELREF", "ACKED", "ACKED")) }

// minIdle is far from any idle time that the other commands give an entry.
func (d *duel) minIdle() string { return pick(d, "0", "0", "500000", "1500000") }

// streamMillis is a time in the far future that moves on with the round.
func (d *duel) streamMillis(ago int) string { return itoa(1000*farOff + len(d.history)/50 - ago) }

func (d *duel) entryID() string {
	if d.oneIn(100) {
		return pick(d, "0-0", "0-1", "18446744073709551615-5", "5-18446744073709551615", "5-", "5-5-5", "5-*")
	}
	return d.streamMillis(d.IntN(pick(d, 2, 2, 6))) + pick(d, "", "-"+itoa(d.IntN(8)), "-"+itoa(d.IntN(4)), "-"+itoa(d.IntN(4)))
}

func (d *duel) entryIDs() []string { return d.repeat(1, 5, d.entryID) }

func (d *duel) rangeEnd(end string) string {
	return pick(d, end, end, end, d.entryID(), d.entryID(), "("+d.entryID(), pick(d, "-", "+", "(+"))
}

func (d *duel) trim(policy []string) []string {
	strategy, threshold := "MAXLEN", itoa(d.IntN(pick(d, 10, 200)))
	if d.oneIn(2) {
		strategy, threshold = "MINID", d.entryID()
	}
	return join(command{d.option(strategy)}, d.maybe(pick(d, "~", "~", "=")), command{threshold}, d.maybe(d.maybe("LIMIT", itoa(d.IntN(12)))...), policy)
}

func (d *duel) add(key string, options []string) command {
	id, pairs := d.streamMillis(0)+"-*", command{"f", d.streamValue()}
	if d.oneIn(30) {
		id = d.streamMillis(0) + "-" + pick(d, "3", "200", "5000", "9223372036854775900")
	}
	for d.oneIn(3) {
		pairs = append(pairs, pick(d, "f", "g", "12", ""), d.streamValue())
	}
	return join(command{"XADD", key}, d.maybe(d.maybe(d.maybe("NOMKSTREAM")...)...), options, command{id}, pairs)
}

// streamValue meets the edges of each of a listpack's encodings, whose sizes decide where nodes end.
func (d *duel) streamValue() string {
	switch d.IntN(20) {
	case 0:
		return strings.Repeat("x", pick(d, 63, 64, 125, 126, 1000, 4095, 4096, 16378, 16379))
	case 1, 2, 3, 4, 5:
		return itoa(pick(d, 1, -1)<<pick(d, 0, 7, 12, 15, 23, 31, 63) - d.IntN(2))
	case 6:
		return pick(d, junk...)
	}
	return d.bytes(d.IntN(12))
}

func (d *duel) groupRead(key string, options ...string) command {
	return join(command{"XREADGROUP", "GROUP", d.group(), d.consumer()}, d.count(), options, d.maybe(d.maybe(d.option("NOACK"))...), command{"STREAMS", key, ">"})
}

// sameButForStreamTimes lets times differ by a minute. They follow their names, or stand last but one in a
// row about a pending entry. Bitloom has no radix tree whose nodes it could count.
func sameButForStreamTimes(ours, theirs harness.Reply) bool {
	if ours.Raw == theirs.Raw || !sameShape(ours, theirs) {
		return ours.Raw == theirs.Raw
	}
	n := len(ours.Elems)
	isRow := (n == 3 || n == 4) && strings.Contains(ours.Elems[0].Text, "-") && ours.Elems[n-1].Kind() == ':'
	for i, element := range ours.Elems {
		name := ours.Elems[max(i-1, 0)].Text
		same := sameButForStreamTimes(element, theirs.Elems[i]) || name == "radix-tree-nodes"
		isTime := isRow && i == n-2 || name == "idle" || name == "inactive" || name == "seen-time" || name == "active-time"
		if !same && (!isTime || !sameButForClock(1000, false)(element, theirs.Elems[i])) {
			return false
		}
	}
	return true
}
