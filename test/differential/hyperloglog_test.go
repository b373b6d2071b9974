//go:build redis || redisbloom

package differential

import "testing"

func TestHyperLogLogsAgreeFromSparseToDense(t *testing.T) {
	play(t, 400, func(d *duel) {
		key := d.key()
		switch d.IntN(20) {
		case 0, 1, 2, 3, 4, 5:
			d.try(join(command{"PFADD", key}, d.repeat(0, pick(d, 1, 5, 50, 600), d.visitor))...)
		case 6, 7, 8:
			d.try("PFCOUNT", key)
		case 9, 10:
			d.try(join(command{"PFCOUNT", key}, d.repeat(1, 5, d.key))...)
		case 11:
			d.try(join(command{"PFMERGE", key}, d.repeat(0, 3, d.key))...)
		case 12, 13:
			d.send(pick(d, "GET", "GET", "STRLEN", "BITCOUNT", "TYPE", "PEXPIRETIME"), key)
		case 14, 15:
			d.swapStrings(key, d.key())
		case 16:
			d.send(pick(d, command{"BITOP", "OR", key, d.key()}, command{"EXPIREAT", key, itoa(farOff)})...)
		case 17:
			d.damageHyperLogLog(key)
		default:
			d.send("DEL", key)
		}
	})
}

func TestHyperLogLogsTurnDenseAtTheSameItem(t *testing.T) {
	play(t, 2200, func(d *duel) {
		d.send("PFADD", "visitors", d.visitor())
		d.send(pick(d, "STRLEN", "STRLEN", "PFCOUNT", "GET"), "visitors")
	})
}

func (d *duel) visitor() string { return d.member(100_000) }

// swapStrings gives each server the other's value of a key, under a new name.
func (d *duel) swapStrings(from, to string) {
	ours, theirs := d.askOne(d.ours, "GET", from), d.askOne(d.theirs, "GET", from)
	if theirs.IsNull() || theirs.Err() != nil {
		return
	}
	d.askOne(d.ours, "SET", to, theirs.Text)
	d.askOne(d.theirs, "SET", to, ours.Text)
	d.send("PFCOUNT", to)
}

// damageHyperLogLog spoils the header or the length, not the registers: there Bitloom is stricter.
func (d *duel) damageHyperLogLog(key string) {
	d.send(pick(d,
		command{"SETRANGE", key, "0", "X"},
		command{"SETRANGE", key, "4", "\x02"},
		command{"SETRANGE", key, "8", "\x07\x00\x00\x00\x00\x00\x00\x00"},
		command{"APPEND", key, "\x00"},
		command{"SET", key, "HYLL"},
	)...)
	d.send("PFCOUNT", key)
	d.send("PFCOUNT", key, d.key())
	d.send("DEL", key)
}
