//go:build redis || redisbloom

package differential

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestDumpsOfStringsMoveBothWays(t *testing.T) {
	play(t, 500, dumping(func(d *duel) { d.try(stringCommand(d)...) }))
}

func TestDumpsOfBitmapsMoveBothWays(t *testing.T) { play(t, 200, dumping(chunkEdges.step)) }

func TestDumpsOfSparseBitmapsMoveBothWays(t *testing.T) { play(t, 30, dumping(leafEdges.step)) }

func TestDumpsOfHyperLogLogsMoveBothWays(t *testing.T) {
	play(t, 100, dumping(func(d *duel) { d.send(join(command{"PFADD", d.key()}, d.repeat(0, 500, d.visitor))...) }))
}

func TestDumpsOfHashesAndSetsMoveBothWays(t *testing.T) {
	play(t, 300, func(d *duel) {
		key, size := d.key(), pick(d, 1, 5, 40, 700)
		d.send("DEL", key)
		switch d.IntN(3) {
		case 0:
			d.send(join(command{"SADD", key}, d.repeat(1, size, d.members(1000)))...)
		case 1:
			deadline := itoa(1000*farOff + d.IntN(1<<40))
			d.send(join(command{"HSETEX", key, "PXAT", deadline}, counted("FIELDS", 2, d.pairs(size, 1000)))...)
			fallthrough
		default:
			d.send(join(command{"HSET", key}, d.pairs(d.between(1, size), 1000))...)
		}
		d.swapDumps(key, "copy")
		if d.ask("TYPE", "copy").Text == "hash" {
			readHash(d, "copy")
		} else {
			d.send("SMEMBERS", "copy")
		}
		d.send("DEL", key, "copy") // a reload may change the order in which they list
	})
}

func TestRestoreOptionsAgree(t *testing.T) {
	play(t, 600, func(d *duel) {
		d.send("SET", "source", d.value())
		payload := d.askOne(pick(d, d.ours, d.theirs), "DUMP", "source").Text
		if d.oneIn(10) {
			payload = payload[:len(payload)-1]
		}
		ttl := pick(d, []string{"0"}, []string{"-1"}, []string{"500000000"}, []string{"5", "ABSTTL"}, []string{itoa(1000 * farOff), "absttl"})
		options := d.repeat(0, 2, func() string { return d.option("IDLETIME", "FREQ") })
		args := join(command{"RESTORE", d.key(), ttl[0], payload}, ttl[1:], d.maybe(d.option("REPLACE")))
		for _, option := range options {
			args = append(args, option, pick(d, "0", "7", "255", "256", "-1", "x"))
		}
		d.send(join(args, d.maybe(d.maybe(d.maybe(d.option("FREQ", "IDLETIME", "NOSUCH"))...)...))...)
		d.try(keyCommand(d)...)
	})
}

// dumping mixes the exchange of dumps into other steps.
func dumping(step func(*duel)) func(*duel) {
	return func(d *duel) {
		if step(d); d.oneIn(4) {
			from, to := d.key(), d.key()
			if d.swapDumps(from, to) {
				contentReaders[d.ask("TYPE", to).Text](d, to)
			}
		}
	}
}

// swapDumps gives each server the other's dump of a key, and reports whether there was one.
func (d *duel) swapDumps(from, to string) bool {
	if d.askInt("EXISTS", from) == 0 {
		d.send("DUMP", from)
		return false
	}
	ours, theirs := d.askOne(d.ours, "DUMP", from).Text, d.askOne(d.theirs, "DUMP", from).Text
	for server, payload := range map[*harness.Conn]string{d.ours: theirs, d.theirs: ours} {
		d.check("RESTORE", d.askOne(server, "RESTORE", to, "0", payload, "REPLACE").Err())
	}
	return true
}
