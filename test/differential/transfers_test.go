//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"
)

func TestWholeStringCommandsAgree(t *testing.T) {
	play(t, 1500, func(d *duel) {
		d.try(pick(d, wholeStringCommand, wholeStringCommand, manyStringsCommand, keyCommand)(d)...)
	})
}

func TestRenamedAndCopiedKeysAgree(t *testing.T) {
	play(t, 2000, func(d *duel) {
		d.try(pick(d, transferCommand, transferCommand, stringCommand, smallEdges.command, keyCommand, databaseCommand)(d)...)
	})
}

func TestWatchesSeeRenamesAndCountersAsInRedis(t *testing.T) {
	play(t, 400, func(d *duel) {
		d.ask("WATCH", d.key())
		d.other.ask(pick(d, transferCommand, wholeStringCommand, manyStringsCommand, counterCommand, boundedIncrement)(d)...)
		d.send("MULTI")
		d.send(pick(d, transferCommand, manyStringsCommand)(d)...)
		d.ask("EXEC")
	})
}

func TestDigestsAndEncodingsAgree(t *testing.T) {
	play(t, 200, func(d *duel) {
		key := d.key()
		d.send("SET", key, pick(d, d.value(), d.integer(), d.bytes(d.between(35, 45))))
		d.send("OBJECT", pick(d, "ENCODING", "ENCODING", "FREQ"), key)
		digest := d.ask("DIGEST", key).Text
		d.send(pick(d, command{"DELEX", d.key()}, command{"SET", d.key(), "new"}, command{"DELEX", key})...)
		d.try("DELEX", key, d.option("IFDEQ", "IFDNE"), d.option(strings.ToUpper(digest)))
	})
}

func TestCommonSubsequencesAgree(t *testing.T) {
	play(t, 150, func(d *duel) {
		letters := d.repeat(0, pick(d, 8, 130, 700), func() string { return string(rune('a' + d.IntN(pick(d, 2, 5, 26)))) })
		d.send("SET", d.key(), strings.Join(letters, ""))
		d.try(join(command{"LCS", d.key(), d.key()}, d.maybe(d.option("IDX", "IDX", "LEN")), d.maybe("WITHMATCHLEN"),
			d.maybe("MINMATCHLEN", itoa(d.between(-1, 4))))...)
	})
}

func wholeStringCommand(d *duel) command {
	key, unit := d.key(), pick(d, deadlineUnits...)
	switch d.IntN(7) {
	case 0:
		return command{pick(d, "SETNX", "GETSET"), key, d.value()}
	case 1:
		return command{pick(d, "SETEX", "PSETEX"), key, itoa(pick(d, 0, -1, d.between(1e8, 1e9))), pick(d, "a", "b")}
	case 2:
		return command{pick(d, "GETDEL", "DIGEST", "DELEX"), key}
	case 3:
		return join(command{"GETEX", key}, d.maybe(unit.setOption, d.deadline(unit)), d.maybe(d.maybe("PERSIST")...))
	case 4:
		return command{"DELEX", key, d.option("IFEQ", "IFNE"), pick(d, "a", "b")}
	case 5:
		return command{"SUBSTR", key, itoa(d.signed(d.length())), itoa(d.signed(d.length()))}
	}
	return join(command{"SET", key, pick(d, "a", "b"), d.option("IFEQ", "IFNE"), pick(d, "a", "b")}, d.maybe(d.setOption()...))
}

func manyStringsCommand(d *duel) command {
	keys := d.repeat(1, 3, d.key)
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, key, d.value())
	}
	switch d.IntN(4) {
	case 0:
		return join(command{"MGET"}, keys)
	case 1:
		return join(command{pick(d, "MSET", "MSETNX")}, pairs)
	}
	// Keys stored with a past deadline linger for a time that differs between the servers.
	options := join(d.maybe(d.option("NX", "XX", "KEEPTTL", "GET")), d.maybe("EXAT", itoa(farOff+d.IntN(3))))
	if d.oneIn(2) {
		options = join(options, d.maybe(d.option("NX", "XX", "KEEPTTL")))
	}
	return join(command{"MSETEX", itoa(len(keys))}, pairs, options)
}

func transferCommand(d *duel) command {
	db := func() string { return pick(d, "0", "0", "1", "1", "15", "16") }
	switch d.IntN(12) {
	case 0:
		return command{"SWAPDB", db(), db()}
	case 1:
		return join(command{"TOUCH"}, d.repeat(1, 3, d.key))
	case 2, 3:
		return command{"MOVE", d.key(), db()}
	case 4, 5, 6:
		return command{pick(d, "RENAME", "RENAMENX"), d.key(), d.key()}
	}
	return join(command{"COPY", d.key(), d.key()}, d.maybe(d.option("DB"), db()), d.maybe(d.option("REPLACE")))
}
