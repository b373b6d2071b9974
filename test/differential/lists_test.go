//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"
)

func init() {
	contentReaders["list"] = func(d *duel, key string) { d.send("LRANGE", key, "0", "-1") }
	writers["lists"] = func(d *duel) command {
		if d.oneIn(10) {
			return command{"SORT", d.key(), "ALPHA", "STORE", d.key()}
		}
		return listCommand(d, d.key())
	}
}

func TestListsAgree(t *testing.T) { play(t, 2000, listStep) }

func TestListCommandsTripTheSameWatches(t *testing.T) {
	play(t, 200, func(d *duel) { d.watching(func(d *duel) { d.tryOnList(d.key()) }) })
}

func TestDumpsOfListsMoveBothWays(t *testing.T) { play(t, 200, dumping(listStep)) }

func listStep(d *duel) {
	switch key := d.key(); d.IntN(30) {
	case 0:
		d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"COPY", d.key(), key, "REPLACE"}, command{"SET", key, "v"})...)
	case 1:
		d.send(join(command{pick(d, "LPUSH", "RPUSH"), key}, d.repeat(1, 200, d.listElement))...)
	case 2, 3, 4: // nothing blocks inside MULTI
		d.send("MULTI")
		d.try(blockingListCommand(d, key)...)
		d.send("EXEC")
	default:
		d.tryOnList(key)
	}
}

func (d *duel) listElement() string {
	if d.oneIn(20) {
		return strings.Repeat("x", pick(d, 0, 63, 64, 127, 128, 1000, 4095, 9000))
	}
	return pick(d, "a", "b", "007", itoa(d.between(-2, 2)), itoa(d.between(-2, 2)<<(8*d.IntN(8))))
}

func (d *duel) listIndex() string { return itoa(d.between(-6, 6) * pick(d, 1, 1, 1, 37)) }
func (d *duel) listSide() string  { return d.option("LEFT", "RIGHT") }

func (d *duel) manyLists() command {
	keys := d.repeat(1, 3, d.key)
	return join(command{itoa(len(keys))}, keys, command{d.listSide()}, d.maybe(d.option("COUNT"), itoa(d.IntN(5))))
}

// tryOnList never garbles LSET, of whose index Redis keeps only 32 bits.
func (d *duel) tryOnList(key string) {
	if d.oneIn(12) {
		d.send("LSET", key, d.listIndex(), d.listElement())
	} else {
		d.try(listCommand(d, key)...)
	}
}

func listCommand(d *duel, key string) command {
	switch d.IntN(12) {
	case 0, 1, 2:
		return join(command{pick(d, "LPUSH", "RPUSH", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX"), key}, d.repeat(1, 4, d.listElement))
	case 3:
		return join(command{pick(d, "LPOP", "RPOP"), key}, d.maybe(d.listIndex()))
	case 4:
		return join(command{"LMPOP"}, d.manyLists())
	case 5:
		return pick(d, command{"LMOVE", key, d.key(), d.listSide(), d.listSide()}, command{"RPOPLPUSH", key, d.key()})
	case 6:
		return command{pick(d, "LRANGE", "LRANGE", "LTRIM"), key, d.listIndex(), d.listIndex()}
	case 7:
		return join(command{"LPOS", key, d.listElement()}, d.maybe(d.option("RANK"), itoa(d.between(-3, 3))),
			d.maybe(d.option("COUNT"), itoa(d.between(-1, 3))), d.maybe(d.option("MAXLEN"), d.listIndex()))
	case 8:
		return command{"LINSERT", key, d.option("BEFORE", "AFTER"), d.listElement(), d.listElement()}
	case 9, 10:
		return command{"LREM", key, d.listIndex(), d.listElement()}
	}
	return pick(d, command{"LLEN", key}, command{"LINDEX", key, d.listIndex()})
}

func blockingListCommand(d *duel, key string) command {
	timeout := pick(d, "0", "1", "0.5", "0", "1", "1e-9", "-0.0001", "-0.01", "inf", "nan", "1e16", "1e15")
	return pick(d,
		join(command{pick(d, "BLPOP", "BRPOP")}, d.repeat(1, 3, d.key), command{timeout}),
		join(command{"BLMPOP", timeout}, d.manyLists()),
		command{"BLMOVE", key, d.key(), d.listSide(), d.listSide(), timeout},
		command{"BRPOPLPUSH", key, d.key(), timeout})
}
