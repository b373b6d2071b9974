//go:build redis || redisbloom

package differential

import (
	"strings"
	"testing"
)

func TestHashesAgree(t *testing.T) { play(t, 3000, hashStep) }

func TestHashCommandsTripTheSameWatches(t *testing.T) {
	play(t, 400, func(d *duel) { d.watching(hashStep) })
}

func hashStep(d *duel) {
	key := d.key()
	switch d.IntN(40) {
	case 0:
		d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"SET", key, "v"})...)
	case 1, 2, 3:
		d.listInOrder(pick(d, "HGETALL", "HKEYS", "HVALS"), key)
	case 4:
		d.scanCollection("HSCAN", key, d.scanOptions())
	case 5:
		d.pickAtRandom(command{"HKEYS", key}, 1, join(command{"HRANDFIELD", key}, d.maybe(d.pickCount()))...)
	case 6:
		d.pickAtRandom(command{"HGETALL", key}, 2, "HRANDFIELD", key, d.pickCount(), d.option("WITHVALUES"))
	case 7:
		if d.oneIn(5) {
			d.send(join(command{"HSET", key}, d.pairs(pick(d, 300, 512, 513), 5000))...)
		}
	default:
		d.try(pick(d, fieldCommand, fieldExpiryCommand)(d, key)...)
	}
}

func (d *duel) pickCount() string {
	return pick(d, "0", "1", "2", "5", "40", "9999", "-1", "-30", "x", "-9223372036854775808", "9223372036854775807")
}

func (d *duel) field() string { return d.element(5) }

func (d *duel) pairs(count, population int) (words []string) {
	for range count {
		value := pick(d, "v", "", "1", "-7", "2.5", "9223372036854775807", "-9223372036854775808", " 1", "inf")
		if d.oneIn(200) {
			value = strings.Repeat("v", pick(d, 64, 65, 512, 513, 5000))
		}
		words = append(words, d.element(population), value)
	}
	return words
}

func fieldCommand(d *duel, key string) command {
	switch d.IntN(10) {
	case 0, 1, 2:
		return join(command{pick(d, "HSET", "HMSET"), key}, d.pairs(d.between(1, 6), 5))
	case 3:
		return join(command{"HSETNX", key}, d.pairs(1, 5))
	case 4:
		return join(command{pick(d, "HDEL", "HMGET"), key}, d.repeat(1, 5, d.field))
	case 5:
		return join(command{"HGETDEL", key}, counted(d.option("FIELDS"), 1, d.repeat(1, 4, d.field)))
	case 6:
		return command{"HINCRBY", key, d.field(), pick(d, "1", "-1", "0", "1000", "9223372036854775807")}
	case 7:
		return command{"HINCRBYFLOAT", key, d.field(), pick(d, "1", "0.1", "-2.5", "1e80", "1.1e4932", "inf", "nan")}
	case 8:
		return command{"HLEN", key}
	}
	return command{pick(d, "HGET", "HEXISTS", "HSTRLEN"), key, d.field()}
}

func fieldExpiryCommand(d *duel, key string) command {
	unit, fields := pick(d, deadlineUnits...), counted(d.option("FIELDS"), 1, d.repeat(1, 4, d.field))
	options := func(choices ...string) []string {
		return d.repeat(0, pick(d, 0, 1, 1, 1, 2), func() string { return d.option(choices...) })
	}
	shuffled := func(parts ...[]string) []string {
		d.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return join(parts...)
	}
	deadline := d.maybe(d.option(unit.setOption), d.deadline(unit))
	switch d.IntN(8) {
	case 0, 1:
		return join(command{"H" + unit.command, key, d.deadline(unit)}, shuffled(options("NX", "XX", "GT", "LT"), fields))
	case 2:
		return join(command{"HGETEX", key}, shuffled(deadline, options("PERSIST", "PERSIST", "PERSIST", "KEEPTTL"), fields))
	case 3, 4:
		pairs := counted("FIELDS", 2, d.pairs(d.between(1, 3), 5))
		return join(command{"HSETEX", key}, shuffled(deadline, options("FNX", "FXX", "KEEPTTL", "KEEPTTL", "PERSIST"), pairs))
	}
	return join(command{pick(d, "HPERSIST", "HTTL", "HPTTL", "HEXPIRETIME", "HPEXPIRETIME"), key}, fields)
}
