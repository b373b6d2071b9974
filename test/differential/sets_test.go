//go:build redis || redisbloom

package differential

import "testing"

func TestSetsAgree(t *testing.T) { play(t, 3000, setStep) }

func TestSetCommandsTripTheSameWatches(t *testing.T) {
	play(t, 400, func(d *duel) { d.watching(setStep) })
}

func setStep(d *duel) {
	key := d.key()
	switch d.IntN(30) {
	case 0, 1:
		d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"DEL", key}, command{"SET", key, "v"})...)
	case 2, 3, 4:
		d.listInOrder("SMEMBERS", key)
	case 5:
		d.scanCollection("SSCAN", key, d.scanOptions())
	case 6:
		d.pickAtRandom(command{"SMEMBERS", key}, 1, join(command{"SRANDMEMBER", key}, d.maybe(d.pickCount()))...)
	case 7:
		d.pop(key)
	case 8:
		d.store(key)
	case 9:
		if count := pick(d, 100, 128, 129, 512, 513); d.oneIn(5) {
			d.send(join(command{"SADD", key}, d.repeat(count, count, d.members(2000)))...)
		}
	default:
		d.try(memberCommand(d, key)...)
	}
}

// members returns a source of integers only, or of members of any form.
func (d *duel) members(population int) func() string {
	if d.oneIn(3) {
		return func() string { return d.element(population) }
	}
	return func() string { return itoa(d.IntN(population) * pick(d, 1, 1, 1, -1, 1<<14, -1<<30)) }
}

func memberCommand(d *duel, key string) command {
	member, keys := d.members(8), d.repeat(1, 4, d.key)
	switch d.IntN(10) {
	case 0, 1, 2, 3:
		return join(command{"SADD", key}, d.repeat(1, 8, member))
	case 4:
		return join(command{pick(d, "SREM", "SMISMEMBER"), key}, d.repeat(1, 8, member))
	case 5:
		return command{"SMOVE", key, d.key(), member()}
	case 6:
		return pick(d, command{"SCARD", key}, command{"SISMEMBER", key, member()})
	case 7:
		return join(command{"SINTERCARD", itoa(len(keys))}, keys, d.maybe(d.option("LIMIT"), pick(d, "0", "1", "3")))
	}
	return join(command{pick(d, "SINTER", "SUNION", "SDIFF")}, keys)
}

// pop has Redis remove what Bitloom popped.
func (d *duel) pop(key string) {
	size := d.ask("SCARD", key)
	held, err := size.Int()
	if err != nil || held < 2 || d.oneIn(4) {
		d.send(join(command{"SPOP", key}, pick(d, command{"0"}, command{"-1"}, command{"x"}, command{"1", "1"}, command{"99999"}))...)
		return
	}
	count := d.between(1, int(held)-1)
	popped := leaves(d.askOne(d.ours, "SPOP", key, itoa(count)))
	if removed := d.askOne(d.theirs, join(command{"SREM", key}, popped)...); removed.Text != itoa(count) || len(popped) != count {
		d.fail("SPOP of %d gave %d members, of which Redis had %s", count, len(popped), removed.Text)
	}
}

// store deletes a packed result that got its order from a hash table.
func (d *duel) store(key string) {
	sources, ordered := d.repeat(1, 3, d.key), true
	for _, source := range sources {
		ordered = ordered && d.askOne(d.theirs, "OBJECT", "ENCODING", source).Text != "hashtable"
	}
	d.send(join(command{pick(d, "SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE"), key}, sources)...)
	if !ordered && d.askOne(d.theirs, "OBJECT", "ENCODING", key).Text == "listpack" {
		d.send("SMEMBERS", key)
		d.send("DEL", key)
	}
}
