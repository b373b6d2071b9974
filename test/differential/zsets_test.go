//go:build redis || redisbloom

package differential

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func init() {
	contentReaders["zset"] = func(d *duel, key string) { d.send("ZRANGE", key, "0", "-1", "WITHSCORES") }
	writers["sorted sets"] = func(d *duel) command {
		return pick(d, d.zsetMemberCommand, d.zsetMemberCommand, d.zsetRange, d.zsetAlgebra, d.zsetPop)(d.key())
	}
}

func TestSortedSetsAgree(t *testing.T) { play(t, 3000, zsetStep) }

func TestSortedSetCommandsTripTheSameWatches(t *testing.T) {
	play(t, 400, func(d *duel) { d.watching(zsetStep) })
}

func TestDumpsOfSortedSetsMoveBothWays(t *testing.T) {
	play(t, 200, dumping(func(d *duel) {
		d.send(join(command{"ZADD", d.key()}, d.scored(pick(d, 1, 5, 200), 2000, d.anyDouble))...)
		d.send("DEL", d.key())
	}))
}

func TestNewSortedSetsOfManyOrLongMembersAgree(t *testing.T) {
	play(t, 20, func(d *duel) {
		longest, population := pick(d, 1, 65, 300, 5000), pick(d, 3, 100, 1000)
		score := pick(d, d.score, func() string { return pick(d, "0", "-0") })
		add := func() {
			options := d.maybe(d.option("NX", "XX", "GT", "LT", "INCR"))
			args := join(command{"ZADD", "new"}, options, d.maybe(d.option("CH")))
			for range pick(d, 1, 5, 128, 129, 400) {
				id := d.IntN(population)
				args = append(args, score(), itoa(id)+strings.Repeat("m", id*id*31%longest))
			}
			d.send(args...)
			d.send("OBJECT", "ENCODING", "new")
		}
		d.send("DEL", "new")
		add()
		d.send("COPY", "new", "copy", "REPLACE")
		d.send(d.zsetPop("new")...)
		add()
		contentReaders["zset"](d, "new")
		contentReaders["zset"](d, "copy")
		d.send(join(command{"ZRANGESTORE", "copy", "new"}, pick(d, command{"0", "-1"}, command{"0", "99", "REV"},
			command{"-inf", "inf", "BYSCORE"}, command{"inf", "-inf", "BYSCORE", "REV"}))...)
		contentReaders["zset"](d, "copy")
	})
}

func TestScoresAreSpelledAlike(t *testing.T) {
	play(t, 50, func(d *duel) {
		add := command{"ZADD", "scores"}
		for i := range 100 {
			add = append(add, d.anyDouble(), itoa(i))
		}
		d.send(add...)
		d.send("ZRANGE", "scores", "0", "-1", "WITHSCORES")
	})
}

func (d *duel) anyDouble() string {
	x := pick(d, math.Float64frombits(d.Uint64()), math.Ldexp(1, d.between(-1074, 1023)), d.Float64(),
		d.NormFloat64()*math.Pow10(d.between(-10, 25)))
	text := strconv.FormatFloat(x, 'g', pick(d, -1, d.between(1, 17)), 64)
	// Rounding may overflow. Redis refuses 1e309, as Bitloom does, but takes 2e308 for infinity.
	if _, err := strconv.ParseFloat(text, 64); err != nil || math.IsNaN(x) {
		return "inf"
	}
	return text
}

func zsetStep(d *duel) {
	key := d.key()
	switch d.IntN(40) {
	case 0:
		d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"SET", key, "v"})...)
	case 1:
		d.send("DEL", key)
		d.send(join(command{"SADD", key}, d.repeat(1, pick(d, 8, 200), d.members(20)))...)
	case 2:
		d.scanCollection("ZSCAN", key, d.scanOptions())
	case 3:
		d.pickAtRandom(command{"ZRANGE", key, "0", "-1"}, 1, join(command{"ZRANDMEMBER", key}, d.maybe(d.pickCount()))...)
	case 4:
		d.send(join(command{"ZADD", key}, d.scored(pick(d, 100, 128, 129, 600), 2000, d.score))...)
	case 5:
		if d.ask("TYPE", key).Text == "zset" {
			d.send("OBJECT", "ENCODING", key)
		}
	case 6, 7, 8, 9, 10:
		lex := d.garble(d.lexCommand())
		if slices.Contains(lex, "") { // which may now be its key, and have scores that differ
			d.send("DEL", "")
		}
		d.send(lex...)
	case 11, 12, 13, 14, 15:
		d.try(d.zsetAlgebra(key)...)
	case 16:
		d.try(d.zsetPop(key)...)
	case 17:
		d.zsetBlockingPop()
	case 18, 19, 20, 21, 22, 23, 24, 25:
		d.try(d.zsetRange(key)...)
	default:
		d.try(d.zsetMemberCommand(key)...)
	}
}

func (d *duel) score() string {
	switch d.IntN(30) {
	case 0:
		return pick(d, "inf", "-inf", "+inf", "1e308", "5e-324", "0.1", "0x1p-2", "9007199254740993", "1e23")
	case 1, 2, 3:
		return strconv.FormatFloat(d.NormFloat64()*10, 'g', -1, 64)
	}
	return itoa(d.between(-5, 20))
}

func (d *duel) scored(count, population int, score func() string) (pairs []string) {
	for range count {
		pairs = append(pairs, score(), d.element(population))
	}
	return pairs
}

func (d *duel) zsetMemberCommand(key string) command {
	member := func() string { return d.element(20) }
	switch d.IntN(10) {
	case 0, 1, 2, 3:
		options := d.repeat(0, 2, func() string { return d.option("NX", "XX", "GT", "LT", "CH", "INCR") })
		return join(command{"ZADD", key}, options, d.scored(pick(d, 1, 1, 3, 8), 20, d.score))
	case 4, 5:
		return command{"ZINCRBY", key, d.score(), member()}
	case 6:
		return join(command{pick(d, "ZREM", "ZMSCORE"), key}, d.repeat(1, 6, member))
	case 7:
		return pick(d, command{"ZCARD", key}, command{"ZSCORE", key, member()})
	}
	return join(command{pick(d, "ZRANK", "ZREVRANK"), key, member()}, d.maybe(d.option("WITHSCORE")))
}

func (d *duel) rangeLimit() []string {
	return d.maybe(d.option("LIMIT"), itoa(pick(d, 0, 0, 1, 3, 70, -1)), itoa(pick(d, 0, 1, 5, 100, -1, -2)))
}

func (d *duel) zsetRange(key string) command {
	ranks := d.repeat(2, 2, func() string { return itoa(d.between(-12, 12) * pick(d, 1, 1, 20)) })
	scores := d.repeat(2, 2, func() string { return pick(d, "", "(") + pick(d, d.score(), d.score(), "-inf", "inf") })
	scored, reverse := d.maybe(d.option("WITHSCORES")), d.maybe(d.option("REV"))
	byScore := join(scores, command{d.option("BYSCORE")}, reverse, d.rangeLimit())
	return pick(d,
		join(command{"ZRANGE", key}, ranks, reverse, scored),
		join(command{"ZRANGE", key}, byScore, scored),
		join(command{pick(d, "ZRANGE", "ZREVRANGE"), key}, ranks, d.rangeLimit(), scored, reverse),
		join(command{"ZREVRANGE", key}, ranks, scored),
		join(command{pick(d, "ZRANGEBYSCORE", "ZREVRANGEBYSCORE"), key}, scores, scored, d.rangeLimit()),
		join(command{"ZRANGESTORE", d.key(), key}, pick(d, byScore, join(ranks, reverse))),
		join(command{pick(d, "ZCOUNT", "ZCOUNT", "ZREMRANGEBYSCORE"), key}, scores),
		join(command{"ZREMRANGEBYRANK", key}, ranks),
	)
}

// lexCommand keeps to keys of its own, as ranges of strings are undefined where scores differ.
func (d *duel) lexCommand() command {
	key := "lex" + itoa(d.IntN(2))
	ends := d.repeat(2, 2, func() string { return pick(d, "-", "+", "["+d.element(50), "("+d.element(50)) })
	byLex := join(ends, command{d.option("BYLEX")}, d.maybe(d.option("REV")), d.rangeLimit())
	if d.oneIn(3) {
		d.send(join(command{"ZADD", key}, d.scored(pick(d, 5, 5, 5, 200), 50, func() string { return "7" }))...)
	}
	return pick(d,
		join(command{pick(d, "ZRANGEBYLEX", "ZREVRANGEBYLEX"), key}, ends, d.rangeLimit()),
		join(command{"ZRANGE", key}, byLex),
		join(command{"ZRANGESTORE", "lex1", "lex0"}, byLex),
		join(command{pick(d, "ZLEXCOUNT", "ZREMRANGEBYLEX"), key}, ends),
	)
}

func (d *duel) zsetAlgebra(destination string) command {
	keys := d.repeat(1, 4, d.key)
	name := pick(d, "ZUNION", "ZINTER", "ZDIFF", "ZINTERCARD", "ZUNIONSTORE", "ZINTERSTORE", "ZDIFFSTORE")
	head, tail := command{name}, d.maybe(d.option("WITHSCORES"))
	if strings.HasSuffix(name, "STORE") {
		head, tail = command{name, destination}, nil
	} else if name == "ZINTERCARD" {
		tail = d.maybe(d.option("LIMIT"), pick(d, "0", "1", "3"))
	}
	if name != "ZINTERCARD" && !strings.HasPrefix(name, "ZDIFF") || d.oneIn(10) {
		weights := d.maybe(join(command{d.option("WEIGHTS")}, d.repeat(len(keys), len(keys), d.score))...)
		tail = join(weights, d.maybe(d.option("AGGREGATE"), d.option("SUM", "MIN", "MAX", "COUNT")), tail)
	}
	return join(head, command{itoa(len(keys))}, keys, tail)
}

func (d *duel) manyPops() []string {
	keys := d.repeat(1, 3, d.key)
	return join(command{itoa(len(keys))}, keys, command{d.option("MIN", "MAX")}, d.maybe(d.option("COUNT"), pick(d, "0", "1", "50")))
}

func (d *duel) zsetPop(key string) command {
	return pick(d, join(command{pick(d, "ZPOPMIN", "ZPOPMAX"), key}, d.maybe(pick(d, "0", "1", "50"))), join(command{"ZMPOP"}, d.manyPops()))
}

// zsetBlockingPop uses a transaction, where nothing waits.
func (d *duel) zsetBlockingPop() {
	timeout := command{pick(d, "0", "0", "0.5", "1", "-1", "x")}
	d.send("MULTI")
	d.try(pick(d, join(command{pick(d, "BZPOPMIN", "BZPOPMAX")}, d.repeat(1, 3, d.key), timeout), join(command{"BZMPOP"}, timeout, d.manyPops()))...)
	d.send("EXEC")
}
